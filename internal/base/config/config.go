// Package config reads sapwood.yaml.
package config

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"sapwood/internal/base/lists"
	"sapwood/internal/base/textfile"
	"sapwood/internal/base/units"
	"sapwood/internal/model/stack"
)

// DefaultFile is read from the working directory, if it is there.
const DefaultFile = "sapwood.yaml"

const maxSize = units.MiB

// Config is what a site says about its hosts.
type Config struct {
	// Production holds for the hosts of which no tag says otherwise.
	Production stack.Fact[bool]
	Tags       stack.TagWords
	Roles      map[string]stack.Role
	// DiskRoles are tried in their order.
	DiskRoles []stack.DiskRole
	// Shares describes NFS shares, by mount point.
	Shares  map[string]*stack.Share
	Waivers []Waiver
}

// Waiver accepts a finding. An empty Host or Subject matches any.
type Waiver struct {
	Rule, Host, Subject, Reason string
	// Until is the last day on which it holds, or zero for no end.
	Until time.Time
	Line  int
}

// Known are the words that a file may use.
type Known struct {
	RuleIDs []string
	// Roles are those of database directories.
	Roles []stack.Role
	// ShareLevels give the throughput for each TiB of quota, by service level.
	ShareLevels map[string]units.Throughput
}

// Load reads the named file or, for "", DefaultFile if there is one.
func Load(name string, known Known) (Config, error) {
	if name == "" {
		// A working directory that the user cannot search shows no file either.
		if _, err := os.Lstat(DefaultFile); err != nil {
			return Parse(nil, known)
		}
		name = DefaultFile
	}
	text, err := textfile.ReadFile(name, maxSize)
	var config Config
	if err == nil {
		config, err = Parse(text, known)
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", name, err)
	}
	return config, nil
}

// Parse reads the text of a configuration. Its errors name the line.
func Parse(text []byte, known Known) (Config, error) {
	config := Config{Roles: map[string]stack.Role{}}
	root, err := decode(text)
	if err == nil && root != nil {
		err = readFields(root, []field{
			{"production", func(value *yaml.Node) error {
				config.Production = stack.Given(stack.OriginConfigured, true, DefaultFile)
				return truth(&config.Production.Value)(value)
			}},
			{"roles", func(value *yaml.Node) error {
				return eachPair(value, func(key, role *yaml.Node) error { return config.addRole(key, role, known) })
			}},
			{"disk_roles", func(value *yaml.Node) error {
				return eachPair(value, func(key, role *yaml.Node) error { return config.addDiskRole(key, role, known) })
			}},
			{"shares", func(value *yaml.Node) error {
				return eachPair(value, func(key, share *yaml.Node) error { return config.addShare(key, share, known.ShareLevels) })
			}},
			{"waivers", func(value *yaml.Node) error { return config.addWaivers(value, known.RuleIDs) }},
			{"tags", config.readTags},
		})
	}
	if err != nil {
		return Config{}, err
	}
	return config, nil
}

func (c *Config) addRole(key, value *yaml.Node, known Known) (err error) {
	dir := path.Clean(key.Value)
	switch {
	case !path.IsAbs(dir):
		return errorAt(key, "%q is no absolute path; write roles as {/db/log: %s}, and disks' names under disk_roles", key.Value, known.exampleRole())
	case c.Roles[dir] != "":
		return errorAt(key, "%q has a role already", dir)
	}
	c.Roles[dir], err = known.readRole(value)
	return err
}

func (c *Config) addDiskRole(key, value *yaml.Node, known Known) error {
	pattern := strings.ToLower(strings.TrimSpace(key.Value))
	if _, err := path.Match(pattern, ""); err != nil || pattern == "" || path.IsAbs(pattern) {
		return errorAt(key, `%q is no pattern of a disk's name; write disk_roles as {"*-dblog*": %s}`, key.Value, known.exampleRole())
	}
	role, err := known.readRole(value)
	c.DiskRoles = append(c.DiskRoles, stack.DiskRole{Pattern: pattern, Role: role})
	return err
}

func (k Known) readRole(value *yaml.Node) (stack.Role, error) {
	role := stack.Role(strings.ToLower(value.Value))
	if slices.Contains(k.Roles, role) || role == stack.RoleOther || role == stack.RoleOS {
		return role, nil
	}
	names := lists.Map(k.Roles, func(known stack.Role) string { return string(known) })
	slices.Sort(names)
	return "", errorAt(value, "%q is no role; the roles are %s, os and other", value.Value, strings.Join(names, ", "))
}

// exampleRole is the first database's log.
func (k Known) exampleRole() stack.Role {
	for _, role := range k.Roles {
		if role.Use() == stack.Log {
			return role
		}
	}
	return stack.Role(stack.Log)
}

func (c *Config) addWaivers(list *yaml.Node, ruleIDs []string) error {
	if list.Kind != yaml.SequenceNode && list.Tag != nullTag {
		return errorAt(list, `waivers is a list: start each with "- "`)
	}
	for _, item := range list.Content {
		waiver := Waiver{Line: item.Line}
		err := readFields(item, []field{
			{"rule", text(&waiver.Rule)}, {"host", text(&waiver.Host)}, {"subject", subject(&waiver.Subject)},
			{"reason", text(&waiver.Reason)}, {"until", date(&waiver.Until)},
		})
		waiver.Rule = strings.ToLower(waiver.Rule)
		switch {
		case err != nil:
			return err
		case waiver.Rule == "":
			return errorAt(item, "the waiver names no rule")
		case !slices.Contains(ruleIDs, waiver.Rule):
			return errorAt(item, "the waiver's rule %q does not exist; \"sapwood rules\" lists them", waiver.Rule)
		case waiver.Reason == "":
			return errorAt(item, "the waiver for %s gives no reason", waiver.Rule)
		}
		c.Waivers = append(c.Waivers, waiver)
	}
	return nil
}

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
