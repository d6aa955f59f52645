package benchmarks;

import java.io.IOException;
import org.apache.solr.handler.clustering.ClusteringComponent;
import org.apache.solr.handler.component.ResponseBuilder;

/** Solr's clustering component with a stopwatch, since debug=timing drops fractions of a millisecond. */
public class TimedClustering extends ClusteringComponent {
  @Override
  public void process(ResponseBuilder builder) throws IOException {
    long start = System.nanoTime();
    super.process(builder);
    builder.rsp.add("nanoseconds", System.nanoTime() - start);
  }
}
