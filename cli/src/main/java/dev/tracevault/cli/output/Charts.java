package dev.tracevault.cli.output;

import java.util.Arrays;

/** Charts drawn with block characters. */
final class Charts {
    private static final String EIGHTHS_WIDE = " ▏▎▍▌▋▊▉";
    private static final String EIGHTHS_HIGH = " ▁▂▃▄▅▆▇█";

    private Charts() {}

    static String bar(double share, int width) {
        int eighths = (int) Math.ceil(Math.max(0, share) * width * 8);
        return "█".repeat(eighths / 8) + EIGHTHS_WIDE.charAt(eighths % 8);
    }

    /**
     * Draws the values as one line. Where several values share a cell, it shows the highest, so that no spike is lost.
     * Only zero is blank.
     */
    static String sparkline(double[] values, double peak, int maxWidth) {
        int width = Math.min(values.length, maxWidth);
        int[] heights = new int[width];
        for (int i = 0; i < values.length; i++) {
            int cell = (int) ((long) i * width / values.length);
            heights[cell] = Math.max(heights[cell], (int) Math.ceil(values[i] / peak * 8));
        }
        StringBuilder line = new StringBuilder();
        Arrays.stream(heights).forEach(height -> line.append(EIGHTHS_HIGH.charAt(height)));
        return line.toString();
    }
}
