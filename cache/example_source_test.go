package cache_test

import (
	"context"
	"fmt"
	"log"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/catalog"
)

// releases is a source of one package, whose versions each replace the one before.
func releases(pkg string, list func(context.Context) ([]string, error)) catalog.SourceFunc {
	return func(ctx context.Context) (*catalog.Snapshot, error) {
		versions, err := list(ctx)
		if err != nil {
			return nil, &catalog.Error{Reason: catalog.ReasonUnreachable, Err: err}
		}
		var b catalog.Builder
		channel, previous := catalog.ChannelSpec{Package: pkg, Name: "stable"}, ""
		for _, version := range versions {
			name := pkg + ".v" + version
			b.AddBundle(catalog.BundleSpec{Package: pkg, Name: name, Version: version, Image: "registry.example/" + pkg + ":" + version})
			channel.Entries = append(channel.Entries, catalog.EntrySpec{Name: name, Replaces: previous})
			previous = name
		}
		b.AddChannel(channel)
		b.AddPackage(catalog.PackageSpec{Name: pkg, DefaultChannel: channel.Name})
		return b.Build(), nil
	}
}

func Example_ownSource() {
	catalogs := cache.New(cache.Options{})
	defer catalogs.Close()
	id := catalog.ID{Namespace: "olm", Name: "inhouse"}
	catalogs.Set(cache.Declaration{ID: id, Source: releases("ledger", func(context.Context) ([]string, error) {
		return []string{"1.0.0", "1.1.0"}, nil
	})})
	if err := catalogs.Wait(context.Background()); err != nil {
		log.Panic(err)
	}
	health, _ := catalogs.Health(id)
	fmt.Println(health.State, catalogs.Views()[0].Snapshot.Package("ledger").DefaultChannel().Head().Name())
	// Output: Ready ledger.v1.1.0
}
