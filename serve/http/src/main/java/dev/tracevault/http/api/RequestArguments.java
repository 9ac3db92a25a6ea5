package dev.tracevault.http.api;

import com.fasterxml.jackson.jr.ob.JSON;
import dev.tracevault.http.HttpStatusException;
import dev.tracevault.model.scope.Field;
import dev.tracevault.model.scope.Scope;
import dev.tracevault.model.scope.TimeRange;
import io.javalin.http.Context;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A request's parameters, from its URL or its JSON body. An invalid value ends the request with status 400. */
record RequestArguments(Map<String, List<String>> values) {
    private static final int MAX_BODY_BYTES = 256 << 10;

    static RequestArguments ofUrl(Context request) {
        Map<String, List<String>> values = new HashMap<>(request.queryParamMap());
        values.remove("");
        return new RequestArguments(values);
    }

    static RequestArguments ofBody(Context request) throws IOException {
        byte[] body = request.bodyInputStream().readNBytes(MAX_BODY_BYTES + 1);
        if (body.length > MAX_BODY_BYTES) {
            throw new HttpStatusException(413, "a request may have at most " + MAX_BODY_BYTES + " bytes");
        }
        try {
            if (JSON.std.anyFrom(body) instanceof Map<?, ?> fields) {
                return new RequestArguments(fields.entrySet().stream()
                        .filter(field -> field.getValue() != null)
                        .collect(Collectors.toMap(
                                field -> field.getKey().toString(),
                                field -> List.of(field.getValue().toString()))));
            }
        } catch (IOException notJson) {
            // Invalid JSON gets the same message as JSON that is not an object.
        }
        throw new HttpStatusException(400, "the body must be a JSON object, such as {\"query\": \"SELECT 1\"}");
    }

    String required(String name) {
        return optional(name).orElseThrow(() -> new HttpStatusException(400, name + " is missing"));
    }

    Optional<String> optional(String name) {
        return values.getOrDefault(name, List.of()).stream().findFirst().filter(value -> !value.isEmpty());
    }

    Optional<Long> number(String name) {
        try {
            return optional(name).map(Long::valueOf);
        } catch (NumberFormatException e) {
            throw new HttpStatusException(400, name + " must be a whole number");
        }
    }

    /** A parameter without a value, as in {@code ?summary}, is true. */
    boolean flag(String name) {
        return switch (optional(name).orElse(String.valueOf(values.containsKey(name)))) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw new HttpStatusException(400, name + " must be true or false");
        };
    }

    TimeRange range() {
        try {
            return TimeRange.parse(
                    "", optional("from").orElse(null), optional("to").orElse(null));
        } catch (IllegalArgumentException e) {
            throw new HttpStatusException(400, String.valueOf(e.getMessage()));
        }
    }

    /** The time range and the filters. Each filter may be given several times. */
    Scope scope() {
        try {
            return Scope.parse(
                    "",
                    range(),
                    field -> Field.OPTIONS.contains(field)
                            ? values.getOrDefault(field.toString(), List.of())
                            : List.of());
        } catch (IllegalArgumentException e) {
            throw new HttpStatusException(400, String.valueOf(e.getMessage()));
        }
    }

    /** Fails if the request has a filter, which this route would otherwise ignore. */
    void refuseFilters() {
        for (Field field : Field.OPTIONS) {
            if (values.containsKey(field.toString())) {
                throw new HttpStatusException(400, "this route cannot filter by " + field + "; use WHERE");
            }
        }
    }

    /** Fails if the request has a parameter that is neither one of these nor part of the scope. */
    void refuseOthers(Set<String> known) {
        for (String name : withoutScope().keySet()) {
            if (!known.contains(name)) {
                throw new HttpStatusException(400, "this route has no parameter " + name);
            }
        }
    }

    /** Describes the request for the audit log, as in {@code top by=dst host=192.0.2.7}. */
    String describe(String subject) {
        StringJoiner words = new StringJoiner(" ").add(subject);
        new TreeMap<>(values).forEach((name, given) -> given.forEach(value -> words.add(name + "=" + value)));
        return words.toString();
    }

    Map<String, String> withoutScope() {
        Map<String, String> rest = new HashMap<>();
        values.forEach((name, given) -> given.stream().findFirst().ifPresent(value -> rest.put(name, value)));
        rest.keySet().removeAll(Set.of("from", "to"));
        Field.OPTIONS.stream().map(Field::toString).forEach(rest::remove);
        return rest;
    }
}
