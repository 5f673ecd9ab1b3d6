package clustertest

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing/fstest"

	"google.golang.org/grpc"

	"github.com/bulkhead/bulkhead/internal/test/registrytest"
)

// Package declares one whose channel runs from name.v1 to name.v<head>. Each need is
// the name of a package that its bundles require, or a property of theirs in braces.
func Package(name string, head int, needs ...string) string {
	var entries, bundles, required string
	for _, need := range needs {
		if !strings.HasPrefix(need, "{") {
			need = fmt.Sprintf(`{type: olm.package.required, value: {packageName: %s, versionRange: ">=1.0.0"}}`, need)
		}
		required += ", " + need
	}
	for v := 1; v <= head; v++ {
		if entries += fmt.Sprintf("\n- name: %s.v%d", name, v); v > 1 {
			entries += fmt.Sprintf("\n  replaces: %s.v%d", name, v-1)
		}
		bundles += fmt.Sprintf(`---
schema: olm.bundle
package: %[1]s
name: %[1]s.v%[2]d
image: example.com/%[1]s:v%[2]d
properties: [{type: olm.package, value: {packageName: %[1]s, version: %[2]d.0.0}}%[3]s]
`, name, v, required)
	}
	return fmt.Sprintf("---\nschema: olm.package\nname: %[1]s\ndefaultChannel: stable\n---\nschema: olm.channel\npackage: %[1]s\nname: stable\nentries:%[2]s\n%[3]s", name, entries, bundles)
}

// Pigeonholes declares the package "hard", which needs 14 packages that must share 13 APIs.
func Pigeonholes() string {
	var catalog strings.Builder
	var rivals []string
	for p := range 14 {
		rivals = append(rivals, fmt.Sprint("rival", p))
		declaration := Package(rivals[p], 13)
		for v := 1; v <= 13; v++ {
			version := fmt.Sprintf("version: %d.0.0}}", v)
			declaration = strings.Replace(declaration, version, fmt.Sprintf("%s, {type: olm.gvk, value: {group: example.com, version: v1, kind: Slot%d}}", version, v), 1)
		}
		catalog.WriteString(declaration)
	}
	return catalog.String() + Package("hard", 1, rivals...)
}

// Registry is a real registry server that counts how often it is read, and can be made to hang.
type Registry struct {
	*registrytest.Server
	Reads atomic.Int64
	gate  atomic.Pointer[chan struct{}]
}

// Serve starts a server of the packages, for as long as the test runs.
func (c *Site) Serve(packages ...string) *Registry {
	s := new(Registry)
	content := fstest.MapFS{"catalog.yaml": {Data: []byte(strings.Join(packages, ""))}}
	s.Server = registrytest.Serve(c.T, content,
		grpc.StreamInterceptor(func(service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, next grpc.StreamHandler) error {
			if strings.HasSuffix(info.FullMethod, "ListBundles") {
				s.Reads.Add(1)
			}
			s.pass(stream.Context())
			return next(service, stream)
		}),
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			s.pass(ctx)
			return next(ctx, request)
		}))
	return s
}

func (s *Registry) pass(ctx context.Context) {
	if gate := s.gate.Load(); gate != nil {
		select {
		case <-*gate:
		case <-ctx.Done():
		}
	}
}

// Hang makes every call wait until the release.
func (s *Registry) Hang() (release func()) {
	gate := make(chan struct{})
	s.gate.Store(&gate)
	return func() { close(gate) }
}
