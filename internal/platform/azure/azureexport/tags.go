package azureexport

import (
	"slices"
	"strings"

	"sapwood/internal/model/stack"
)

// readTags takes an object, the metadata service's "key:value;key:value", and its tagsList.
func readTags(o object) (tags []stack.Tag) {
	add := func(key, value string) {
		if key != "" {
			tags = append(tags, stack.Tag{Key: key, Value: value})
		}
	}
	named := o.child("tags")
	for _, key := range named.keys() {
		add(key, named.text(key))
	}
	for pair := range strings.SplitSeq(o.text("tags"), ";") {
		key, value, _ := strings.Cut(pair, ":")
		add(key, value)
	}
	for _, tag := range slices.Concat(o.children("tagslist"), o.children("tags")) {
		add(tag.text("name", "key"), tag.text("value"))
	}
	return tags
}
