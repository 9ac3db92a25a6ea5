package dev.tracevault.federation.routing;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Maps keys to points on a torus. A key's bits are dealt to the dimensions in turn, so each zone is a box. */
final class Torus {
    private final int dimensions;
    private final int bits;
    private final long side;

    /** For each dimension, the bits of a key that belong to it. */
    private final long[] masks;

    Torus(int dimensions) {
        if (KeyRange.KEY_BITS % dimensions != 0) {
            throw new IllegalArgumentException("the dimensions must divide " + KeyRange.KEY_BITS);
        }
        this.dimensions = dimensions;
        this.bits = KeyRange.KEY_BITS / dimensions;
        this.side = 1L << bits;
        this.masks = new long[dimensions];
        for (int position = 0; position < KeyRange.KEY_BITS; position++) {
            masks[position % dimensions] |= KeyRange.KEYS >> (position + 1);
        }
    }

    /** The squared distance from the key's point to the nearest point of the zone. */
    double distance(Zone zone, long key) {
        double sum = 0;
        for (int dimension = 0; dimension < dimensions; dimension++) {
            long past = (coordinate(key, dimension) - coordinate(zone.first(), dimension)) & (side - 1);
            double gap = (double) Math.max(0, Math.min(past - extent(zone, dimension) + 1, side - past));
            sum += gap * gap;
        }
        return sum;
    }

    /** Whether the zones overlap, or share part of a face. */
    boolean touch(Zone one, Zone two) {
        long differing = (one.first() ^ two.first()) & -Math.max(one.size(), two.size());
        for (int dimension = 0; dimension < dimensions; dimension++) {
            if ((differing & masks[dimension]) != 0) {
                long past = (coordinate(two.first(), dimension) - coordinate(one.first(), dimension)) & (side - 1);
                return (differing & ~masks[dimension]) == 0
                        && (past == extent(one, dimension) || side - past == extent(two, dimension));
            }
        }
        return true;
    }

    /** The zones of the same size that lie across each face of this zone. */
    Stream<Zone> beside(Zone zone) {
        return IntStream.range(0, Math.min(dimensions, zone.depth())).boxed().flatMap(dimension -> {
            long mask = masks[dimension] & -zone.size();
            long step = Long.lowestOneBit(mask);
            // The other dimensions' bits are set for the addition and cleared for the subtraction, so that a carry or
            // borrow passes over them.
            return LongStream.of((zone.first() | ~mask) + step, (zone.first() & mask) - step)
                    .mapToObj(moved -> new Zone((moved & mask) | (zone.first() & ~mask), zone.depth()));
        });
    }

    private long extent(Zone zone, int dimension) {
        return side >> ((zone.depth() + dimensions - 1 - dimension) / dimensions);
    }

    private long coordinate(long key, int dimension) {
        long value = 0;
        for (int shift = KeyRange.KEY_BITS - 1 - dimension; shift >= 0; shift -= dimensions) {
            value = value << 1 | ((key >> shift) & 1);
        }
        return value;
    }
}
