package memprof.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BytesTest {
  @ParameterizedTest
  @CsvSource({
    "11GB, 11264",
    "11 GB, 11264",
    "11g, 11264",
    "11Gi, 11264",
    "11178MiB, 11178",
    "10.5GiB, 10752",
    ".5 gb, 512",
    "1048576 bytes, 1",
    "0, 0"
  })
  void readsSizesAsPeopleTypeThem(String text, long mebibytes) {
    assertThat(Bytes.parse(text)).isEqualTo(mebibytes << 20);
  }

  @ParameterizedTest
  @CsvSource({
    "'11,5GB', comma",
    "'11,178MiB', comma",
    "11, no unit",
    "-1GB, not a size",
    "1.2.3GB, not a size",
    "1e3GB, not a size",
    "'', not a size",
    "99999999999TB, too large"
  })
  void namesTheDoubt(String text, String doubt) {
    assertThatThrownBy(() -> Bytes.parse(text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(doubt);
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0 B",
    "1023, 1023 B",
    "1024, 1.00 KiB",
    "10239, 10.0 KiB",
    "1048575, 1.00 MiB",
    "1152, 1.13 KiB",
    "-1152, -1.13 KiB",
    "102348, 99.9 KiB",
    "102350, 100 KiB",
    "9223372036854775807, 8.00 EiB",
    "297369600, 284 MiB",
    "-1536, -1.50 KiB",
    "9223372036854775807, 8.00 EiB"
  })
  void writesThreeDigits(long bytes, String text) {
    assertThat(Bytes.format(bytes)).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"999, 999", "1000, '1,000'", "-100, -100", "-1234567, '-1,234,567'"})
  void groupsThousands(long number, String text) {
    assertThat(Bytes.grouped(number)).isEqualTo(text);
  }
}
