package config

import (
	"go.yaml.in/yaml/v3"
)

func (c *Config) readTags(mapping *yaml.Node) error {
	tags := &c.Tags
	return readFields(mapping, []field{
		{"sid", words(&tags.SID)}, {"database", words(&tags.Database)}, {"environment", words(&tags.Environment)}, {"role", words(&tags.Role)},
		{"production_values", words(&tags.Production)}, {"non_production_values", words(&tags.NonProduction)},
		{"other_role_values", words(&tags.OtherRoles)},
	})
}

// words reads a list, or one word.
func words(target *[]string) func(*yaml.Node) error {
	return func(value *yaml.Node) error {
		items := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			items = value.Content
		}
		for _, item := range items {
			var word string
			if text(&word)(item) != nil {
				return errorAt(item, "expected a word or a list of words, such as [Stage, Landscape]")
			}
			if word != "" {
				*target = append(*target, word)
			}
		}
		return nil
	}
}
