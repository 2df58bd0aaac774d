package dev.ringway.cli.bench;

import java.util.Locale;

/** How results are printed. Each row goes out as soon as it is measured. */
public enum Format {
    TABLE("%12d %12d %12.3f %12.3f %12.3f %8d %12.3f %12.3f  %s over %s%n"),
    CSV("%d,%d,%.3f,%.3f,%.3f,%d,%.3f,%.3f,%s,%s%n"),
    JSON(
            "  {\"bytes\": %d, \"count\": %d, \"microseconds\": %.3f, \"algbw\": %.3f, \"busbw\": %.3f, \"wrong\": %d, \"min\": %.3f, \"max\": %.3f, \"algorithm\": \"%s\", \"transport\": \"%s\"}");

    private final String pattern;

    Format(String pattern) {
        this.pattern = pattern;
    }

    String header(String title) {
        return switch (this) {
            case TABLE ->
                "# %s%n#%11s %12s %12s %12s %12s %8s %12s %12s  algorithm over transport%n"
                        .formatted(
                                title,
                                "size (B)",
                                "count",
                                "time (us)",
                                "algbw (GB/s)",
                                "busbw (GB/s)",
                                "#wrong",
                                "min (us)",
                                "max (us)");
            case CSV -> "bytes,count,microseconds,algbw,busbw,wrong,min,max,algorithm,transport%n".formatted();
            case JSON -> "[%n".formatted();
        };
    }

    String row(Row row, boolean last) {
        String text = String.format(
                Locale.ROOT,
                pattern,
                row.bytes(),
                row.count(),
                row.microseconds(),
                row.algorithmBandwidth(),
                row.busBandwidth(),
                row.wrong(),
                row.minMicroseconds(),
                row.maxMicroseconds(),
                row.algorithm(),
                row.transport());
        return this == JSON ? text + (last ? "%n]%n".formatted() : ",%n".formatted()) : text;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
