@echo off
rem Runs the memprof that is unpacked around this file.
setlocal
set "MEMPROF_JAVA=java.exe"
if defined JAVA_HOME set "MEMPROF_JAVA=%JAVA_HOME%\bin\java.exe"
if exist "%MEMPROF_JAVA%" goto run
if not defined JAVA_HOME where /q java.exe && goto run
echo memprof: needs Java 17 or newer; put java on PATH or set JAVA_HOME 1>&2
exit /b 3
:run
"%MEMPROF_JAVA%" -XX:+DisplayVMOutputToStderr -Xlog:disable -Xlog:all=warning:stderr -XX:TieredStopAtLevel=1 -jar "%~dp0..\lib\memprof\memprof.jar" %*
exit /b %ERRORLEVEL%
