package io.tallystick.bench.report;

import java.time.Duration;
import java.util.Formatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;

/** Lines over a logarithmic axis of {@code --verify-within}, as SVG. */
public final class Chart {
    private static final int WIDTH = 640;
    private static final int HEIGHT = 340;
    private static final int LEFT = 70;
    private static final int RIGHT = WIDTH - 120;
    private static final int TOP = 45;
    private static final int BOTTOM = HEIGHT - 55;
    private static final List<String> COLOURS = List.of("#0072b2", "#d55e00", "#009e73");

    private final String title;
    private final Map<String, TreeMap<Duration, Double>> lines = new LinkedHashMap<>();

    public Chart(String title) {
        this.title = title;
    }

    public void add(String line, Duration delay, double value) {
        lines.computeIfAbsent(line, name -> new TreeMap<>()).put(delay, value);
    }

    public static String label(Duration delay) {
        return delay.toMillis() < 1000 ? delay.toMillis() + " ms" : delay.toSeconds() + " s";
    }

    public String svg() {
        var delays = new TreeSet<Duration>();
        lines.values().forEach(points -> delays.addAll(points.keySet()));
        double most = lines.values().stream()
                .flatMap(points -> points.values().stream())
                .mapToDouble(Double::doubleValue)
                .max()
                .orElseThrow();
        double decade = Math.pow(10, Math.floor(Math.log10(most)));
        double step = most / decade < 4 ? decade / 2 : decade;
        int steps = (int) Math.ceil(most / step);
        double shortest = (double) delays.first().toNanos();
        double span = Math.log(delays.last().toNanos() / shortest);
        ToDoubleFunction<Duration> x = delay -> LEFT + (RIGHT - LEFT) * Math.log(delay.toNanos() / shortest) / span;
        DoubleUnaryOperator y = value -> BOTTOM - (BOTTOM - TOP) * value / (steps * step);

        var out = new Formatter(Locale.ROOT);
        out.format(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' width='%d' font-family='sans-serif' font-size='13'>%n",
                WIDTH, HEIGHT, WIDTH);
        out.format(
                "<rect width='%d' height='%d' fill='white'/>%n<text x='%d' y='24' font-size='15'>%s</text>%n",
                WIDTH, HEIGHT, LEFT, title);
        for (int i = 0; i <= steps; i++) {
            double at = y.applyAsDouble(i * step);
            out.format(
                    "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%.1f</text>%n",
                    LEFT, at, RIGHT, LEFT - 8, at + 4, i * step);
        }
        delays.forEach(delay -> out.format(
                "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>%n",
                x.applyAsDouble(delay), BOTTOM + 20, label(delay)));
        out.format(
                "<text x='%d' y='%d' text-anchor='middle'>--verify-within</text>%n", (LEFT + RIGHT) / 2, BOTTOM + 42);
        int number = 0;
        for (Map.Entry<String, TreeMap<Duration, Double>> line : lines.entrySet()) {
            out.format(
                    "<g fill='%1$s'><polyline fill='none' stroke='%1$s' stroke-width='2' points='",
                    COLOURS.get(number % COLOURS.size()));
            var points = line.getValue();
            points.forEach((delay, value) -> out.format("%.1f,%.1f ", x.applyAsDouble(delay), y.applyAsDouble(value)));
            out.format("'/>%n");
            points.forEach((delay, value) -> out.format(
                    "<circle cx='%.1f' cy='%.1f' r='3.5'/>", x.applyAsDouble(delay), y.applyAsDouble(value)));
            out.format("%n<text x='%d' y='%d'>%s</text></g>%n", RIGHT + 14, TOP + 10 + 20 * number++, line.getKey());
        }
        return out.format("</svg>%n").toString();
    }
}
