package registry_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/pkg/api"
	"google.golang.org/grpc"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/registry"
	"github.com/bulkhead/bulkhead/internal/test/sourcetest"
)

// legacyServer sends rows that only a server backed by SQLite would, and those
// need cgo. It has one channel, whose head is the first row.
type legacyServer struct {
	api.UnimplementedRegistryServer
	rows []*api.Bundle
}

func (legacyServer) ListPackages(_ *api.ListPackageRequest, stream api.Registry_ListPackagesServer) error {
	return stream.Send(&api.PackageName{Name: "cart"})
}

func (s legacyServer) GetPackage(context.Context, *api.GetPackageRequest) (*api.Package, error) {
	return &api.Package{Name: "cart", DefaultChannelName: "stable", Channels: []*api.Channel{{Name: "stable", CsvName: s.rows[0].CsvName}}}, nil
}

func (s legacyServer) ListBundles(_ *api.ListBundlesRequest, stream api.Registry_ListBundlesServer) error {
	for _, row := range s.rows {
		row.PackageName, row.ChannelName, row.BundlePath = "cart", "stable", "example.com/cart:"+row.CsvName
		if err := stream.Send(row); err != nil {
			return err
		}
	}
	return nil
}

func serveFake(t *testing.T, fake api.RegistryServer) registry.Source {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.WaitForHandlers(true))
	api.RegisterRegistryServer(server, fake)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return registry.Source{Address: listener.Addr().String()}
}

func readFrom(t *testing.T, fake api.RegistryServer) *catalog.Snapshot {
	return sourcetest.Read(t, serveFake(t, fake))
}

func TestTinyPropertiesCannotExhaustMemory(t *testing.T) {
	var server legacyServer
	for i := range 100 {
		row := &api.Bundle{CsvName: fmt.Sprint("v", i), Version: fmt.Sprint("1.0.", i)}
		for j := range 1000 {
			row.Properties = append(row.Properties, &api.Property{Type: "n", Value: fmt.Sprint(1000*i + j)})
		}
		server.rows = append(server.rows, row)
	}
	s := serveFake(t, server)
	s.Limits.CatalogBytes = 2 << 20
	sourcetest.WantFailure(t, s, catalog.ReasonTooLarge, "the memory for so many items")
}

func readLegacy(t *testing.T, rows ...*api.Bundle) *catalog.Snapshot {
	return readFrom(t, legacyServer{rows: rows})
}

func TestLegacyBundles(t *testing.T) {
	table := []*api.GroupVersionKind{{Group: "db.io", Version: "v1", Kind: "Table", Plural: "tables"}}
	for name, test := range map[string]struct {
		row  *api.Bundle
		want string // version, APIs, requirements and error
	}{
		"only API lists": {
			&api.Bundle{Version: "1.0.0", ProvidedApis: table, RequiredApis: table},
			"1.0.0 [Table (db.io/v1)] [Table (db.io/v1)] <nil>",
		},
		"dependencies": {
			&api.Bundle{Version: "1.0.0", RequiredApis: table, Dependencies: []*api.Dependency{
				{Type: "olm.package", Value: `{"packageName":"db","version":">1.0.0"}`},
				{Type: "olm.gvk", Value: `{"group":"q.io","kind":"Queue","version":"v1"}`},
				{Type: "olm.label", Value: `{"label":"fast"}`},
				{Type: "olm.constraint", Value: `{"package":{"packageName":"log","versionRange":"1.x"}}`},
				{Type: "olm.gvk", Value: `{"group":"q.io","version":"v1","kind":"Queue"}`},
				{Type: "unknown", Value: `{`},
			}},
			"1.0.0 [] [db >1.0.0 Queue (q.io/v1) label fast log 1.x] <nil>",
		},
		"tolerant version": {&api.Bundle{Version: "v1.2"}, "1.2.0 [] [] <nil>"},
		"tolerant version in a property": {
			&api.Bundle{Version: "1.02", Properties: []*api.Property{{Type: "olm.package", Value: `{"packageName":"cart","version":"1.02"}`}}},
			"1.2.0 [] [] <nil>",
		},
		"bad version": {&api.Bundle{Version: "latest"}, `0.0.0 [] [] version "latest" is not a semantic version`},
		"bad dependency": {
			&api.Bundle{Version: "1.0.0", Dependencies: []*api.Dependency{{Type: "olm.package", Value: `[]`}}},
			"1.0.0 [] [] dependency olm.package: want an object, found a list",
		},
	} {
		t.Run(name, func(t *testing.T) {
			test.row.CsvName = "v1"
			b := readLegacy(t, test.row).Package("cart").Bundle("v1")
			version, _ := b.Version()
			if got := fmt.Sprint(version, b.APIs(), b.Requirements(), b.Err()); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestRepeatedRowsMerge(t *testing.T) {
	for _, replaced := range [][]string{{"v1", "v2"}, {"v2", "v1", "v2"}} {
		var rows []*api.Bundle
		for _, name := range replaced {
			rows = append(rows, &api.Bundle{CsvName: "v3", Version: "3.0.0", Replaces: name, Skips: []string{"v1"}})
		}
		for _, name := range []string{"v1", "v2"} {
			rows = append(rows, &api.Bundle{CsvName: name, Version: name, Skips: strings.Split("", ",")})
		}
		snapshot := readLegacy(t, rows...)
		cart := snapshot.Package("cart")
		if len(snapshot.Problems()) > 0 || !slices.Equal(cart.DefaultChannel().Order(), []*catalog.Bundle{cart.Bundle("v3"), cart.Bundle("v2")}) {
			t.Errorf("rows that replace %v: want the order v3, v2 and no problem; got problems %v", replaced, snapshot.Problems())
		}
	}
}

// oddServer adds the package "odd", and answers about it in the SQLite server's words.
type oddServer struct {
	legacyServer
	listed   bool
	channels []*api.Channel
	head     *api.Bundle
	row      *api.Bundle
}

func (s oddServer) ListPackages(request *api.ListPackageRequest, stream api.Registry_ListPackagesServer) error {
	if s.listed {
		_ = stream.Send(&api.PackageName{Name: "odd"})
	}
	return s.legacyServer.ListPackages(request, stream)
}

func (s oddServer) ListBundles(request *api.ListBundlesRequest, stream api.Registry_ListBundlesServer) error {
	if s.row != nil {
		_ = stream.Send(s.row)
	}
	return s.legacyServer.ListBundles(request, stream)
}

func (s oddServer) GetPackage(ctx context.Context, request *api.GetPackageRequest) (*api.Package, error) {
	switch {
	case request.Name != "odd":
		return s.legacyServer.GetPackage(ctx, request)
	case s.channels == nil:
		return nil, errors.New("package odd not found")
	}
	return &api.Package{Name: "odd", DefaultChannelName: "stable", Channels: s.channels}, nil
}

func (s oddServer) GetBundle(context.Context, *api.GetBundleRequest) (*api.Bundle, error) {
	if s.head == nil {
		return nil, errors.New("no entry found for odd stable odd.v2")
	}
	return s.head, nil
}

func TestOddPackageSpoilsOnlyItself(t *testing.T) {
	stable := []*api.Channel{{Name: "stable", CsvName: "odd.v2"}}
	older := &api.Bundle{PackageName: "odd", ChannelName: "stable", CsvName: "odd.v1", Version: "1.0.0", BundlePath: "example.com/odd:v1"}
	for name, test := range map[string]struct {
		server oddServer
		want   string
	}{
		"no channel":            {oddServer{listed: true}, "it has no channels"},
		"head without an image": {oddServer{listed: true, channels: stable, head: &api.Bundle{Version: "2.0.0"}}, `does not list its head "odd.v2"`},
		"head that is gone":     {oddServer{listed: true, channels: stable, row: older}, `does not list its head "odd.v2"`},
		"rows of no package":    {oddServer{row: older}, "never declared"},
	} {
		t.Run(name, func(t *testing.T) {
			test.server.rows = []*api.Bundle{{CsvName: "v1", Version: "1.0.0"}}
			snapshot := readFrom(t, test.server)
			if problems := snapshot.Problems(); len(problems) != 1 || problems[0].Package != "odd" || !strings.Contains(problems[0].Message, test.want) {
				t.Errorf("got problems %v, want only that odd has: %s", problems, test.want)
			}
			if odd := snapshot.Package("odd"); odd != nil && odd.DefaultChannel() != nil && odd.DefaultChannel().Head() != nil {
				t.Error("an older bundle passes for the head")
			}
			if head := snapshot.Package("cart").DefaultChannel().Head(); head.Err() != nil {
				t.Errorf("the other package is spoiled: %v", head.Err())
			}
		})
	}
}
