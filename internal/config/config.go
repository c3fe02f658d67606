// Package config reads sapwood.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"sapwood/internal/stack"
	"sapwood/internal/textfile"
	"sapwood/internal/units"
)

// DefaultFile is read from the working directory, if it is there.
const DefaultFile = "sapwood.yaml"

const maxSize = units.MiB

// Config is what a site says about its hosts.
type Config struct {
	// Production is true unless the file says otherwise: the stricter reading is the safe one.
	Production bool
	Roles      map[string]stack.Role
	Waivers    []Waiver
}

// Waiver accepts a finding. An empty Host or Subject matches any.
type Waiver struct {
	Rule, Host, Subject, Reason string
	// Until is the last day on which it holds, or zero for no end.
	Until time.Time
	Line  int
}

// Load reads the named file or, for "", DefaultFile if there is one.
// ruleIDs are the rules that a waiver may name.
func Load(name string, ruleIDs []string) (Config, error) {
	optional := name == ""
	if optional {
		name = DefaultFile
	}
	text, err := textfile.ReadFile(name, maxSize)
	if optional && errors.Is(err, fs.ErrNotExist) {
		return Parse(nil, ruleIDs)
	}
	var config Config
	if err == nil {
		config, err = Parse(text, ruleIDs)
	}
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", name, err)
	}
	return config, nil
}

// Parse reads the text of a configuration. Its errors name the line.
func Parse(text []byte, ruleIDs []string) (Config, error) {
	config := Config{Production: true, Roles: map[string]stack.Role{}}
	root, err := decode(text)
	if err == nil && root != nil {
		err = readFields(root, []field{
			{"production", truth(&config.Production)},
			{"roles", func(value *yaml.Node) error { return eachPair(value, config.addRole) }},
			{"waivers", func(value *yaml.Node) error { return config.addWaivers(value, ruleIDs) }},
		})
	}
	if err != nil {
		return Config{}, err
	}
	return config, nil
}

func (c *Config) addRole(key, value *yaml.Node) error {
	role := stack.Role(strings.ToLower(value.Value))
	dir := path.Clean(key.Value)
	switch {
	case !path.IsAbs(dir):
		return errorAt(key, "%q is no absolute path; write roles as {/db/log: ase-log}", key.Value)
	case c.Roles[dir] != "":
		return errorAt(key, "%q has a role already", dir)
	case !role.IsDatabase() && role != stack.RoleOther && role != stack.RoleOS:
		var names []string
		for _, known := range stack.DatabaseRoles {
			names = append(names, string(known))
		}
		slices.Sort(names)
		return errorAt(value, "%q is no role; the roles are %s, os and other", value.Value, strings.Join(names, ", "))
	}
	c.Roles[dir] = role
	return nil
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
