package dev.tracevault.query.internal;

import java.util.ArrayList;
import java.util.List;

/** A column of a query's result, or of another list that is written like one. Two columns may have the same name. */
public record ResultColumn(String name, ResultType type) {
    /** Gives each name the type at the same position. */
    public static List<ResultColumn> listOf(List<String> names, ResultType... types) {
        if (names.size() != types.length) {
            throw new IllegalArgumentException(types.length + " types for the columns " + names);
        }
        List<ResultColumn> columns = new ArrayList<>();
        for (int index = 0; index < types.length; index++) {
            columns.add(new ResultColumn(names.get(index), types[index]));
        }
        return List.copyOf(columns);
    }

    public static List<ResultColumn> allText(String... names) {
        List<ResultColumn> columns = new ArrayList<>();
        for (String name : names) {
            columns.add(new ResultColumn(name, ResultType.TEXT));
        }
        return List.copyOf(columns);
    }

    public static List<String> names(List<ResultColumn> columns) {
        List<String> names = new ArrayList<>();
        for (ResultColumn column : columns) {
            names.add(column.name());
        }
        return List.copyOf(names);
    }
}
