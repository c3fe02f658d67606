package collect_test

import (
	"reflect"
	"testing"
	"time"

	"sapwood/internal/app"
	"sapwood/internal/evidence/collect"
	"sapwood/internal/evidence/collect/collecttest"
	"sapwood/internal/evidence/probe"
	"sapwood/internal/model/stack"
)

type roles = map[string]stack.Role

// hostOf collects the machine, and checks that its evidence file gives the same host.
func hostOf(t *testing.T, m *collecttest.Machine, configured roles) *stack.Host {
	t.Helper()
	options := collect.Options{Vendors: app.Collectors, Roles: configured}
	recorder := probe.NewRecorder(m, time.Now())
	live := app.Joiner.Host(collect.Linux(recorder, options))
	file, err := recorder.Evidence.Encode()
	if err == nil {
		m.Evidence, err = probe.Decode(file)
	}
	if err != nil {
		t.Fatal(err)
	}
	if replayed := app.Joiner.Host(collect.Linux(m.Evidence, options)); !reflect.DeepEqual(live, replayed) {
		t.Errorf("the replay differs:\n live %+v\nagain %+v", live, replayed)
	}
	return live
}
