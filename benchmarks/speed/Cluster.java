import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.carrot2.clustering.Document;
import org.carrot2.clustering.lingo.LingoClusteringAlgorithm;
import org.carrot2.clustering.stc.STCClusteringAlgorithm;
import org.carrot2.language.LanguageComponents;

/**
 * Times Carrot2's library. A line of input is an algorithm, a tab and a file. A line of the file is a query
 * and each hit's title and snippet, with tabs between. The reply is each list's nanoseconds, on one line.
 */
public class Cluster {
  record Hit(String title, String snippet) implements Document {
    @Override
    public void visitFields(BiConsumer<String, String> visitor) {
      visitor.accept("title", title);
      visitor.accept("snippet", snippet);
    }
  }

  public static void main(String[] arguments) throws Exception {
    var stc = new STCClusteringAlgorithm();
    var lingo = new LingoClusteringAlgorithm();
    var loader = LanguageComponents.loader().limitToLanguages("English").limitToAlgorithms(stc, lingo);
    var english = loader.load().language("English");
    var input = new BufferedReader(new InputStreamReader(System.in));
    for (String order; (order = input.readLine()) != null; ) {
      var times = new StringBuilder();
      for (String line : Files.readAllLines(Path.of(order.split("\t")[1]))) {
        String[] cells = line.split("\t", -1);
        List<Hit> hits = new ArrayList<>();
        for (int cell = 1; cell < cells.length; cell += 2) {
          hits.add(new Hit(cells[cell], cells[cell + 1]));
        }
        stc.queryHint.set(cells[0]);
        lingo.queryHint.set(cells[0]);
        long start = System.nanoTime();
        var clusters = (order.startsWith("STC") ? stc : lingo).cluster(hits.stream(), english);
        times.append(System.nanoTime() - start).append(' ');
        if (clusters.isEmpty() && hits.size() >= 100) {
          throw new IllegalStateException("no clusters for " + cells[0]);
        }
      }
      System.out.println(times);
    }
  }
}
