package terraform

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfjson "github.com/hashicorp/terraform-json"
	"github.com/zclconf/go-cty/cty"

	"sapwood/internal/base/lists"
)

// Link is where an attribute leads whose value is not yet known. A plan lists
// what an expression refers to, and neither its arithmetic nor any local value.
type Link struct {
	targets []target
	// Open is true if the expression picks among its targets in a way that the plan does not show.
	Open bool
	// ByKey is true if equal keys were taken to belong together.
	ByKey bool
}

// target is a resource, with the key by which an expression would pick it.
type target struct {
	*Resource
	pick string
}

// Resources are those that the attribute may name.
func (l Link) Resources() []*Resource {
	return lists.Map(l.targets, func(t target) *Resource { return t.Resource })
}

func (l *Link) add(other Link) {
	l.Open, l.ByKey = l.Open || other.Open, l.ByKey || other.ByKey
	if len(l.targets) == 0 {
		l.targets = slices.Clip(other.targets)
		return
	}
	held := map[*Resource]bool{}
	for _, t := range l.targets {
		held[t.Resource] = true
	}
	l.targets = append(l.targets, lists.Filter(other.targets, func(t target) bool { return !held[t.Resource] })...)
}

// question asks where a reference leads from within a module, among some types of resource.
type question struct {
	from             *module
	reference, types string
}

// scope is the instance for which an expression is worked out.
type scope struct {
	module *module
	// key is its own among the keys of all instances.
	key     string
	keys    func() []string
	forEach *tfjson.Expression
}

// Follow finds the resources of the given types that an attribute refers to, through variables and outputs.
func (d *Document) Follow(r *Resource, attribute string, types ...string) Link {
	declared := r.declaration()
	keys := func() []string {
		return lists.Map(d.instances[r.module.within(r.local)], func(r *Resource) string { return r.key })
	}
	return d.follow(declared.Expressions[attribute], scope{r.module, r.key, keys, declared.ForEachExpression}, " "+strings.Join(types, " ")+" ")
}

// declaration is empty if the document has none.
func (r *Resource) declaration() *tfjson.ConfigResource {
	if r.module.config != nil {
		for _, declared := range r.module.config.Resources {
			if declared != nil && declared.Address == r.local {
				return declared
			}
		}
	}
	return &tfjson.ConfigResource{}
}

// Awaits is Unknown for an attribute that the configuration sets, and does not leave to the provider.
func (r *Resource) Awaits(attribute string) bool {
	return r.Unknown(attribute) && r.declaration().Expressions[attribute] != nil
}

// Key is that of for_each, as an address spells it. It is empty under count, whose numbers name nothing.
func (r *Resource) Key() string {
	if !strings.HasPrefix(r.key, `"`) {
		return ""
	}
	return r.key
}

// referencesOf leaves out those that only repeat the start of the one before.
func referencesOf(expression *tfjson.Expression) (whole []string) {
	if expression == nil || expression.ExpressionData == nil {
		return nil
	}
	for i, reference := range expression.References {
		if before := expression.References[max(i-1, 0)]; !strings.HasPrefix(before, reference+".") && !strings.HasPrefix(before, reference+"[") {
			whole = append(whole, reference)
		}
	}
	return whole
}

func (d *Document) follow(expression *tfjson.Expression, in scope, types string) (link Link) {
	references := referencesOf(expression)
	var found []Link
	var byInstance, byOther bool
	for _, reference := range references {
		var one Link
		switch root, _, _ := strings.Cut(reference, "."); {
		case strings.HasPrefix(reference, "each.value"):
			one, byInstance = d.follow(in.forEach, scope{module: in.module}, types), true
		case root == "each" || root == "count":
			byInstance = true
		default:
			one = d.resolve(question{in.module, reference, types})
			byOther = byOther || len(one.targets) == 0 && (root == "local" || root == "var")
		}
		found = append(found, one)
	}
	for _, one := range found {
		if len(one.targets) > 1 && (byInstance || byOther) {
			picked := lists.Filter(one.targets, func(t target) bool { return t.pick == in.key })
			if one.Open = byOther || len(picked) == 0 || !in.sharesKeys(one, slices.Contains(references, "each.key")); !one.Open {
				one.targets, one.ByKey = picked, true
			}
		}
		link.add(one)
	}
	return link
}

// sharesKeys reports whether instances and targets have the same keys. Picked
// by each.key, which takes no arithmetic, some targets may be left over.
func (s scope) sharesKeys(link Link, byName bool) bool {
	if s.keys == nil {
		return false
	}
	picks := map[string]bool{}
	for _, t := range link.targets {
		picks[t.pick] = true
	}
	keys := s.keys()
	return (byName || len(keys) == len(picks)) && lists.All(keys, func(key string) bool { return picks[key] })
}

func (d *Document) resolve(q question) Link {
	if link, asked := d.followed[q]; asked {
		return link
	}
	d.followed[q] = Link{} // a circle leads nowhere
	var link Link
	switch steps, m := stepsOf(q.reference), q.from; {
	case len(steps) < 2:
	case steps[0].name == "var":
		if call := m.call(); call != nil {
			keys := func() []string {
				return lists.Map(d.calls[m.parent.within(m.name)], func(m *module) string { return m.key })
			}
			link = d.follow(call.Expressions[steps[1].name], scope{m.parent, m.key, keys, call.ForEachExpression}, q.types)
			link.pickBy(steps[1].key)
		}
	case steps[0].name == "module":
		link = d.outputs(m, steps[1:], q.types)
	case steps[0].name == "data" && len(steps) > 2:
		link = d.named(m, "data.", steps[1:], q.types)
	default:
		link = d.named(m, "", steps, q.types)
	}
	d.followed[q] = link
	return link
}

// pickBy narrows a link by a key that the reference spells out.
func (l *Link) pickBy(key string) {
	if picked := lists.Filter(l.targets, func(t target) bool { return t.pick == key }); key != "" && len(picked) > 0 {
		l.targets = picked
	}
}

func (d *Document) named(m *module, prefix string, steps []step, types string) (link Link) {
	if strings.Contains(types, " "+steps[0].name+" ") {
		for _, r := range d.instances[m.within(prefix+steps[0].name+"."+steps[1].name)] {
			link.targets = append(link.targets, target{r, r.key})
		}
		link.pickBy(steps[1].key)
	}
	return link
}

// outputs follows a module's output, or all of them: after a key that is computed, a plan does not name it.
func (d *Document) outputs(parent *module, steps []step, types string) (link Link) {
	instances := d.calls[parent.within(steps[0].name)]
	for _, m := range instances {
		if m.config == nil || steps[0].key != "" && steps[0].key != m.key {
			continue
		}
		var own Link
		for _, name := range slices.Sorted(maps.Keys(m.config.Outputs)) {
			if output := m.config.Outputs[name]; output != nil && (len(steps) == 1 || steps[1].name == name) {
				own.add(d.follow(output.Expression, scope{module: m}, types))
			}
		}
		if len(steps) > 1 {
			own.pickBy(steps[1].key)
		}
		if len(instances) > 1 && steps[0].key == "" {
			own.targets = lists.Map(own.targets, func(t target) target { return target{t.Resource, m.key} })
		}
		link.add(own)
	}
	return link
}

// step is a name of an address, with the key after it.
type step struct{ name, key string }

func stepsOf(address string) (steps []step) {
	traversal, problems := hclsyntax.ParseTraversalAbs([]byte(address), "", hcl.InitialPos)
	if problems.HasErrors() {
		return nil
	}
	for _, part := range traversal {
		switch part := part.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step{name: part.Name})
		case hcl.TraverseAttr:
			steps = append(steps, step{name: part.Name})
		case hcl.TraverseIndex:
			if part.Key.Type() == cty.String {
				steps[len(steps)-1].key = literal(part.Key.AsString())
			} else if part.Key.Type() == cty.Number {
				index, _ := part.Key.AsBigFloat().Int64()
				steps[len(steps)-1].key = strconv.FormatInt(index, 10)
			}
		}
	}
	return steps
}
