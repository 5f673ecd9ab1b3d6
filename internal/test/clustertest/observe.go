package clustertest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Patience is how long a test waits for what must happen, on a loaded machine too.
const Patience = 3 * time.Minute

// Await polls until the function's result contains all of the parts.
func Await(t testing.TB, observe func() string, parts ...string) {
	t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(50 * time.Millisecond) {
		got := observe()
		missing := slices.IndexFunc(parts, func(part string) bool { return !strings.Contains(got, part) })
		if missing < 0 {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("still no %q in:\n%s", parts[missing], got)
		}
	}
}

const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
  - {level: None, userGroups: ["system:masters", "system:unauthenticated"]}
  - {level: Metadata}
`

func (s *Server) auditLog() string { return filepath.Join(s.dir, "audit.log") }

// Request is what the API server logged of one request.
type Request struct {
	Verb           string
	RequestURI     string
	ResponseStatus struct{ Code int }
}

// IsWrite reports whether the request tried to change something.
func (r Request) IsWrite() bool { return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" }

// Requests returns all that a [Server.User] of that name has made.
func (s *Server) Requests(t testing.TB, user string) (requests []Request) {
	t.Helper()
	content, err := os.ReadFile(s.auditLog())
	must(t, err)
	for line := range bytes.Lines(content[:bytes.LastIndexByte(content, '\n')+1]) {
		var event struct {
			Request
			User struct{ Username string }
		}
		must(t, json.Unmarshal(line, &event))
		if event.User.Username == user {
			requests = append(requests, event.Request)
		}
	}
	return requests
}
