package azureexport

import (
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// ReplicaSuffix is what Site Recovery adds to a disk's name for its replica, in lower case.
const ReplicaSuffix = "-asrreplica"

// isReplica knows Site Recovery's disks by their names and tags. Their state is Unattached now and then.
func isReplica(name string, tags []stack.Tag) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, ReplicaSuffix) || strings.HasPrefix(name, "ms-asr-") || strings.HasPrefix(name, "asrseeddisk-") ||
		slices.ContainsFunc(tags, func(tag stack.Tag) bool {
			key := strings.ToLower(tag.Key)
			return strings.Contains(key, "replicadisk") && strings.HasPrefix(key, "asr") || strings.Contains(key, "asrseeddisk")
		})
}
