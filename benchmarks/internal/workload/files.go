package workload

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/operator-framework/operator-registry/alpha/declcfg"

	"github.com/bulkhead/bulkhead/catalog"
)

// format is a way to write a catalog's files.
type format struct {
	file  string
	write declcfg.WriteFunc
}

var (
	asJSON = format{"catalog.json", writeLines}
	asYAML = format{"catalog.yaml", declcfg.WriteYAML}
)

// writeLines writes one JSON object a line, where declcfg.WriteJSON would indent.
func writeLines(config declcfg.DeclarativeConfig, w io.Writer) error {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	return errors.Join(encodeEach(e, config.Packages), encodeEach(e, config.Channels), encodeEach(e, config.Bundles))
}

func encodeEach[T any](e *json.Encoder, values []T) error {
	for _, v := range values {
		if err := e.Encode(v); err != nil {
			return err
		}
	}
	return nil
}

// save writes a global catalog to a temporary folder, one subfolder a package.
func (f format) save(tb testing.TB, name string, operators []*operator) Catalog {
	root := tb.TempDir()
	for _, o := range operators {
		var data bytes.Buffer
		dir := filepath.Join(root, o.Name)
		err := errors.Join(
			f.write(declcfg.DeclarativeConfig{Packages: []declcfg.Package{o.Package}, Channels: o.channels, Bundles: o.bundles}, &data),
			os.Mkdir(dir, 0o700),
			os.WriteFile(filepath.Join(dir, f.file), data.Bytes(), 0o600))
		if err != nil {
			tb.Fatal(err)
		}
	}
	return Catalog{ID: catalog.ID{Namespace: Global, Name: name}, FS: os.DirFS(root)}
}

// Times returns a JSON catalog n times the size: c's packages, and copies of them
// under other names and API groups. Requests on c have the same answers on it.
func (c Catalog) Times(tb testing.TB, n int) Catalog {
	config, err := declcfg.LoadFS(tb.Context(), c.FS)
	if err != nil {
		tb.Fatal(err)
	}
	c.FS = asJSON.save(tb, c.ID.Name, repeated(config, n)).FS
	return c
}

func repeated(config *declcfg.DeclarativeConfig, n int) []*operator {
	operators := renamed(config, "")
	for i := 1; i < n; i++ {
		operators = append(operators, renamed(config, fmt.Sprintf("c%d-", i))...)
	}
	return operators
}

// renamed copies a catalog, with a prefix on each package, bundle and API group.
func renamed(config *declcfg.DeclarativeConfig, prefix string) (operators []*operator) {
	byName := map[string]*operator{}
	for _, p := range config.Packages {
		o := &operator{Package: p}
		o.Name = prefix + p.Name
		operators, byName[p.Name] = append(operators, o), o
	}
	for _, c := range config.Channels {
		o := byName[c.Package]
		channel := declcfg.Channel{Schema: c.Schema, Package: o.Name, Name: c.Name}
		for _, e := range c.Entries {
			entry := declcfg.ChannelEntry{Name: prefix + e.Name, SkipRange: e.SkipRange}
			if e.Replaces != "" {
				entry.Replaces = prefix + e.Replaces
			}
			for _, skip := range e.Skips {
				entry.Skips = append(entry.Skips, prefix+skip)
			}
			channel.Entries = append(channel.Entries, entry)
		}
		o.channels = append(o.channels, channel)
	}
	values := strings.NewReplacer(`"packageName":"`, `"packageName":"`+prefix, `"group":"`, `"group":"`+prefix)
	for _, b := range config.Bundles {
		o := byName[b.Package]
		bundle := declcfg.Bundle{Schema: b.Schema, Package: o.Name, Name: prefix + b.Name, Image: prefix + b.Image, RelatedImages: b.RelatedImages}
		for _, p := range b.Properties {
			p.Value = []byte(values.Replace(string(p.Value)))
			bundle.Properties = append(bundle.Properties, p)
		}
		o.bundles = append(o.bundles, bundle)
	}
	return operators
}
