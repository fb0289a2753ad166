package discover

import (
	"net/url"
	"strings"

	"tsthin/internal/table"
)

// partitionsAmong returns the partitions of those folder names that have the form key=value.
func partitionsAmong(folders []string) []table.Partition {
	var partitions []table.Partition
	for _, folder := range folders {
		if partition, isPartition := parsePartition(folder); isPartition {
			partitions = append(partitions, partition)
		}
	}
	return partitions
}

// parsePartition reads a folder's name as Hive and Spark write it.
func parsePartition(folder string) (table.Partition, bool) {
	key, value, found := strings.Cut(folder, "=")
	if value == table.NullPartition {
		value = ""
	}
	return table.Partition{Key: unescape(key), Value: unescape(value)}, found && key != ""
}

// unescape decodes escapes such as %2F. A name with an invalid escape, such as 100%, stays as it is.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
