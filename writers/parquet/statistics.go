package parquet

import (
	"bytes"
	"encoding/binary"
	"math"

	pq "github.com/parquet-go/parquet-go/format"

	"tsthin/internal/parquetrow"
)

// statistics has bounds for the types that time columns have, so that readers can prune row groups.
func (c *chunkWriter) statistics() pq.Statistics {
	s := pq.Statistics{NullCount: int64(len(c.definitions) - c.countValues(c.definitions))}
	physical := c.node.Element.Type.V
	isSignedInteger := (physical == pq.Int32 || physical == pq.Int64) && c.node.Meaning().Class != parquetrow.Unsigned
	if isSignedInteger || physical == pq.Double {
		least, greatest := extremes(c.plain, c.Width, physical == pq.Double)
		s.MinValue, s.MaxValue = bytes.Clone(least), bytes.Clone(greatest)
	}
	return s
}

// extremes finds the least and greatest of some PLAIN integers or doubles.
// It returns nil if there is none, or if one is NaN, as readers disagree on where that belongs.
func extremes(plain []byte, width int, areDoubles bool) (least, greatest []byte) {
	leastRank, greatestRank := int64(math.MaxInt64), int64(math.MinInt64)
	for offset := 0; offset < len(plain); offset += width {
		value := plain[offset : offset+width]
		rank := int64(int32(binary.LittleEndian.Uint32(value)))
		if width == 8 {
			rank = int64(binary.LittleEndian.Uint64(value))
		}
		if areDoubles {
			if math.IsNaN(math.Float64frombits(uint64(rank))) {
				return nil, nil
			}
			// With all but the sign of a negative double flipped, doubles compare as integers do.
			rank ^= rank >> 63 & math.MaxInt64
		}
		if rank <= leastRank {
			leastRank = rank
			least = value
		}
		if rank >= greatestRank {
			greatestRank = rank
			greatest = value
		}
	}
	return least, greatest
}
