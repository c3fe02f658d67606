//go:build lab

package lab

import (
	"encoding/json"
	"io"
	"testing"
)

// object is a JSON object in the making.
type object = map[string]any

// monitor speaks QMP, QEMU's control protocol.
type monitor struct {
	requests *json.Encoder
	replies  *json.Decoder
}

func newMonitor(t testing.TB, socket io.ReadWriter) *monitor {
	t.Helper()
	m := &monitor{json.NewEncoder(socket), json.NewDecoder(socket)}
	m.execute(t, "qmp_capabilities", object{})
	return m
}

func (m *monitor) execute(t testing.TB, command string, arguments object) {
	t.Helper()
	must(t, m.requests.Encode(object{"execute": command, "arguments": arguments}))
	for { // the greeting and events come between replies
		var reply struct{ Return, Error json.RawMessage }
		must(t, m.replies.Decode(&reply))
		if reply.Error != nil {
			t.Fatalf("QEMU refused %s %v: %s", command, arguments, reply.Error)
		}
		if reply.Return != nil {
			return
		}
	}
}
