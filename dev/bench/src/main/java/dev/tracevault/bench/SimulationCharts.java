package dev.tracevault.bench;

import static java.util.Objects.requireNonNull;

import dev.tracevault.federation.routing.Can;
import dev.tracevault.federation.sim.Experiment;
import dev.tracevault.query.internal.ResultColumn;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.knowm.xchart.BitmapEncoder;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.XYChart;
import org.knowm.xchart.XYChartBuilder;
import org.knowm.xchart.internal.chartpart.Chart;
import org.knowm.xchart.style.Styler;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "simulation", description = "Runs the experiments of peer simulate, and charts them.")
final class SimulationCharts implements Callable<Integer> {
    private static final int WIDTH = 560;
    private static final int HEIGHT = 340;

    @Option(names = "--chart", paramLabel = "FILE", description = "Default: simulation.png.")
    private Path file = Path.of("simulation.png");

    @Override
    public Integer call() throws IOException {
        Map<Experiment, List<List<Object>>> results = Stream.of(Experiment.values())
                .parallel()
                .collect(Collectors.toMap(experiment -> experiment, experiment -> experiment
                        .run(experiment.standardNodes, Can.DIMENSIONS, 1)
                        .peek(row -> System.out.println(ResultColumn.names(experiment.columns()) + " " + row))
                        .toList()));
        List<List<Object>> scale = requireNonNull(results.get(Experiment.SCALE));
        XYChart hops = lines("hops of a lookup", "Nodes", "Hops");
        hops.addSeries("Measured", column(scale, 0), column(scale, 1));
        hops.addSeries("(d/4) n^(1/d)", column(scale, 0), column(scale, 2));
        XYChart early = lines("time to the 30th result", "Nodes", "Seconds");
        early.addSeries("Symmetric hash join", column(scale, 0), column(scale, 3));
        Stream.of(hops, early).forEach(chart -> chart.getStyler()
                .setXAxisLogarithmic(true)
                .setYAxisMin(0.0)
                .setXAxisDecimalPattern("#"));

        XYChart recall = lines("recall of fetch matches", "Nodes that fail each minute, %", "Recall, %");
        requireNonNull(results.get(Experiment.RECALL)).stream()
                .collect(Collectors.groupingBy(row -> (Integer) row.get(1), TreeMap::new, Collectors.toList()))
                .forEach((seconds, rows) ->
                        recall.addSeries("Refresh " + seconds + " s", column(rows, 2), column(rows, 3)));

        CategoryChart joins = styled(new CategoryChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title("Simulation: the two joins")
                .build());
        joins.getStyler().setLabelsVisible(true).setDecimalPattern("#");
        requireNonNull(results.get(Experiment.JOINS))
                .forEach(row -> joins.addSeries(
                        row.get(1).toString(),
                        List.of("MB sent", "Seconds to the last row"),
                        List.of((Number) row.get(3), (Number) row.get(6))));

        BitmapEncoder.saveBitmap(
                List.of(hops, early, joins, recall), 2, 2, file.toString(), BitmapEncoder.BitmapFormat.PNG);
        return 0;
    }

    private static XYChart lines(String title, String across, String up) {
        return styled(new XYChartBuilder()
                .width(WIDTH)
                .height(HEIGHT)
                .title("Simulation: " + title)
                .xAxisTitle(across)
                .yAxisTitle(up)
                .build());
    }

    private static <C extends Chart<?, ?>> C styled(C chart) {
        chart.getStyler()
                .setChartBackgroundColor(Color.WHITE)
                .setLegendBorderColor(Color.WHITE)
                .setLegendPosition(Styler.LegendPosition.OutsideS)
                .setLegendLayout(Styler.LegendLayout.Horizontal);
        return chart;
    }

    private static List<Number> column(List<List<Object>> rows, int place) {
        return rows.stream().map(row -> (Number) row.get(place)).toList();
    }
}
