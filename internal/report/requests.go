package report

import (
	"cmp"

	"sapwood/internal/model/stack"
	"sapwood/internal/report/view/term"
)

type requestJSON struct {
	Where   string `json:"where"`
	Command string `json:"command"`
	Settles string `json:"settles"`
}

// RequestText is the commands as they go into a mail. Pasted whole into a shell, all else is a comment.
func (h Host) RequestText() (lines []string) {
	for i, request := range h.Requests {
		if i == 0 || request.Where != h.Requests[i-1].Where {
			lines = append(lines, "# "+request.Where+":")
		}
		lines = append(lines, "# - "+request.Settles, request.Command)
	}
	return lines
}

// writeRequests ends the report. A command is never wrapped, so that it can be copied.
func writeRequests(page *term.Page, hosts []Host) {
	for _, host := range hosts {
		if len(host.Requests) > 0 {
			page.Line()
			page.Text(plain(""), strong("To settle the rest for "+cmp.Or(host.Name, "the "+host.Title())+", please send what these print. They change nothing."))
		}
		for _, line := range host.RequestText() {
			page.Line(plain("  " + line))
		}
	}
}

func requestToJSON(request stack.Request) requestJSON { return requestJSON(request) }
