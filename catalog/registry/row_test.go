package registry

import (
	"slices"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/protobuf/proto"

	"github.com/bulkhead/bulkhead/catalog"
)

// FuzzRow checks that a row holds what the generated decoder finds in a message.
func FuzzRow(f *testing.F) {
	apis := []*api.GroupVersionKind{{Group: "db.io", Version: "v1", Kind: "Table"}}
	for _, b := range []*api.Bundle{
		{},
		{CsvName: "v1", ProvidedApis: apis, RequiredApis: apis},
		{
			CsvName: "v2", Skips: []string{"v1"}, ProvidedApis: apis, Deprecation: &api.Deprecation{Message: "old"},
			Dependencies: []*api.Dependency{{Type: "olm.package", Value: `{"packageName":"db","version":"1.x"}`}},
			Properties:   []*api.Property{{Type: "a", Value: "1"}, {Type: "a", Value: "2"}, {}, {Type: "olm.package", Value: `{"version":"v2"}`}},
		},
	} {
		wire, _ := proto.Marshal(b)
		f.Add(wire)
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		r, want := &row{wire: wire}, new(api.Bundle)
		err := r.decode()
		if err == nil {
			new(catalog.Builder).AddBundle(bundleSpec(r)) // it must not panic
		}
		if proto.Unmarshal(wire, want) != nil {
			return
		}
		same := func(p catalog.Property, q *api.Property) bool { return p.Type == q.Type && string(p.Value) == q.Value }
		if err != nil || !slices.EqualFunc(r.properties, want.Properties, same) {
			t.Fatalf("got %q and the error %v, want %v", r.properties, err, want.Properties)
		}
		if len(want.Properties) > 0 {
			want.Properties, want.ProvidedApis = nil, nil
		}
		if !proto.Equal(&r.bundle, want) {
			t.Fatalf("got %v, want %v", &r.bundle, want)
		}
	})
}
