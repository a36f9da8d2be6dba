package memprof.formats.caffe;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import memprof.core.definition.Definition;
import memprof.formats.Format;
import memprof.formats.Source;
import memprof.formats.caffe.layers.LayerTypes;
import memprof.formats.caffe.spec.NetSpec;
import memprof.formats.caffe.spec.SolverSpec;

/** Caffe's net and solver files. */
public final class CaffeFormat implements Format {
  @Override
  public String name() {
    return CaffeDefinition.FORMAT;
  }

  @Override
  public boolean recognises(Source source) {
    return CaffeFiles.isNet(source) || CaffeFiles.isSolver(source);
  }

  @Override
  public Definition read(Source source) {
    CaffeFiles files = new CaffeFiles();
    if (CaffeFiles.isSolver(source)) {
      SolverSpec solver = files.solver(source);
      return new CaffeDefinition(solver.train().net(), Optional.of(solver), files.notes());
    }
    NetSpec net = files.net(source);
    return new CaffeDefinition(net, Optional.empty(), files.notes());
  }

  @Override
  public Map<String, List<String>> layerTypes() {
    return LayerTypes.namesByFamily();
  }
}
