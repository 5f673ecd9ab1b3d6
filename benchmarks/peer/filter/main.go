// Command filter runs oc-mirror's catalog filter. It is a program of its own so that the
// tests can build it with the semver library of each generation of oc-mirror.
//
// It reads JSON objects with a file-based "Catalog" and an ImageSetConfiguration "Config",
// and answers each with what the configuration's first catalog keeps, or with an "Error".
package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"os"
	"strings"

	"github.com/operator-framework/operator-registry/alpha/declcfg"
	filter "github.com/sherine-k/catalog-filter/pkg/filter/mirror-config/v1alpha1"
	"sigs.k8s.io/yaml"
)

type answer struct {
	Error string
	// Catalog is file-based.
	Catalog string
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var question struct{ Catalog, Config string }
		if err := in.Decode(&question); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		var kept strings.Builder
		var a answer
		if err := run(question.Catalog, question.Config, &kept); err != nil {
			a.Error = err.Error()
		}
		a.Catalog = kept.String()
		if err := out.Encode(a); err != nil {
			log.Fatal(err)
		}
	}
}

type bounded struct{ Name, MinVersion, MaxVersion string }

func (b bounded) versionRange() (text string) {
	if b.MinVersion != "" {
		text = ">=" + b.MinVersion
	}
	if b.MaxVersion != "" {
		text += " <=" + b.MaxVersion
	}
	return text
}

func run(catalog, config string, kept io.Writer) error {
	var file struct {
		Mirror struct {
			Operators []struct {
				Full     bool
				Packages []struct {
					bounded
					DefaultChannel string
					Channels       []bounded
				}
			}
		}
	}
	// In two steps, as in oc-mirror, a number does not pass for a string.
	data, err := yaml.YAMLToJSONStrict([]byte(config))
	if err == nil {
		err = json.Unmarshal(data, &file)
	}
	if err != nil || len(file.Mirror.Operators) == 0 {
		return errors.Join(err, errors.New("no catalog was read"))
	}
	operator := file.Mirror.Operators[0]
	var selection filter.FilterConfiguration
	selection.APIVersion, selection.Kind = filter.FilterAPIVersion, filter.FilterKind
	for _, p := range operator.Packages {
		selected := filter.Package{Name: p.Name, DefaultChannel: p.DefaultChannel, VersionRange: p.versionRange()}
		for _, c := range p.Channels {
			selected.Channels = append(selected.Channels, filter.Channel{Name: c.Name, VersionRange: c.versionRange()})
		}
		selection.Packages = append(selection.Packages, selected)
	}
	if err := selection.Validate(); err != nil {
		return err
	}
	full, err := declcfg.LoadReader(strings.NewReader(catalog))
	if err != nil {
		return err
	}
	filtered, err := filter.NewMirrorFilter(selection, filter.InFull(operator.Full)).FilterCatalog(context.Background(), full)
	if err != nil {
		return err
	}
	return declcfg.WriteJSON(*filtered, kept)
}
