package terraform

import (
	"fmt"
	"strings"
	"testing"

	"sapwood/internal/base/lists"
)

// planWith has some disks and some joins of a made-up provider, whose attribute "to" has the references.
func planWith(disks, joins []string, references string) string {
	var resources []string
	for kind, keys := range map[string][]string{"x_disk": disks, "x_join": joins} {
		for _, key := range keys {
			resources = append(resources, fmt.Sprintf(`{"address": %q, "type": %q, "name": "a", "index": %s}`, kind+".a["+key+"]", kind, key))
		}
	}
	return `{"format_version": "1.2", "planned_values": {"root_module": {"resources": [` + strings.Join(resources, ",") + `]}},
	"configuration": {"root_module": {"resources": [{"address": "x_join.a", "expressions": {"to": {"references": [` + references + `]}}}]}}}`
}

func TestKeysJoinOnlyWhereThatIsSound(t *testing.T) {
	two, named := []string{"0", "1"}, []string{`"a"`, `"b"`}
	for _, c := range []struct {
		disks, joins     []string
		references, want string
	}{
		{two, two, `"x_disk.a", "count.index"`, "1"},
		{two, []string{"0", "2", "3", "1"}, `"x_disk.a", "count.index"`, "0 1 open"},
		{two, two, `"x_disk.a", "local.order", "count.index"`, "0 1 open"},
		{two, two, `"x_disk.a[0].id", "x_disk.a[0]", "x_disk.a"`, "0"},
		{named, named[1:], `"x_disk.a", "each.key"`, `"b"`},
		{named, named[1:], `"x_disk.a", "each.value.disk", "each.value"`, `"a" "b" open`},
		{two, two, `"local.disks", "count.index"`, ""},
	} {
		d, err := Parse([]byte(planWith(c.disks, c.joins, c.references)))
		if err != nil {
			t.Fatal(err)
		}
		joins := d.instances["/x_join.a"]
		link := d.Follow(joins[len(joins)-1], "to", "x_disk")
		got := lists.Map(link.Resources(), func(r *Resource) string { return r.key })
		if link.Open {
			got = append(got, "open")
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s over %v: got %v, want %s", c.references, c.joins, got, c.want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		"terraform show -json FILE": `{"version": 4, "terraform_version": "1.6.0", "serial": 1, "lineage": "x"}`,
		"which has no values":       `{"@level":"info","@module":"terraform.ui"}`,
		"line 2: Terraform's JSON":  "{\"format_version\": \"1.2\",\n\"planned_values\": {\"password\": \"Secret",
		"ended with an error":       `{"format_version": "1.2", "planned_values": {}, "errored": true}`,
		"unsupported plan format":   `{"format_version": "2.0", "planned_values": {}}`,
		ErrForeign.Error():          `{"format_version": "1.0", "provider_schemas": {}}`,
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "Secret") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
