// Package imageset reads an ImageSetConfiguration as oc-mirror v2 does, works out what
// that would leave of each catalog, and edits the file so that it keeps more.
//
// [Read] a file, [Config.Bind] it to its catalogs' content, and [Config.Mend] it. Package
// mirror does all that for the needs of whole clusters.
package imageset

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Kind is that of the file, and of the Cause of every finding about it.
const Kind = "ImageSetConfiguration"

// Config is an ImageSetConfiguration, with the edits made to it so far. It is not safe for concurrent use.
type Config struct {
	file     string
	document yamlDocument
	// refusals are the faults that need no catalog to be seen.
	refusals []finding.Finding

	operators  []*operator
	additional []string
	blocked    []blockedImage
}

// operator is an item of mirror.operators: what to take from one catalog.
type operator struct {
	// node, here and below, is the item in the file, or nil for one that was added.
	node                            *yaml.Node
	image, targetCatalog, targetTag string
	full                            bool
	// packages stand for all, if there are none.
	packages []selection
	sources  []Source
}

// selection is what to take from one package.
type selection struct {
	node                 *yaml.Node
	name, defaultChannel string
	bounds
	// channels stand for all, if there are none.
	channels []channel
}

type channel struct {
	node *yaml.Node
	name string
	bounds
	// needed are the bundles that it was told to keep, and comment says what it takes beside them.
	needed  []string
	comment string
}

// bounds are a minVersion and a maxVersion, as written. Either may be absent.
type bounds struct{ min, max string }

// New returns a configuration that mirrors nothing.
func New() *Config {
	c, _ := Read("", []byte("apiVersion: mirror.openshift.io/v2alpha1\nkind: "+Kind+"\nmirror:\n  operators: []\n")) // it is valid
	return c
}

// File returns the name under which it was read.
func (c *Config) File() string { return c.file }

func (o *operator) selection(name string) *selection {
	if i := slices.IndexFunc(o.packages, func(s selection) bool { return s.name == name }); i >= 0 {
		return &o.packages[i]
	}
	return nil
}

// selections spells out the packages of an operator that lists none.
func (o *operator) selections(snapshot *catalog.Snapshot) (all []selection) {
	if len(o.packages) > 0 {
		return o.packages
	}
	for _, p := range snapshot.Packages() {
		all = append(all, selection{name: p.Name()})
	}
	return all
}

func (s selection) channel(name string) *channel {
	if i := slices.IndexFunc(s.channels, func(c channel) bool { return c.name == name }); i >= 0 {
		return &s.channels[i]
	}
	return nil
}

func (s selection) clone() selection {
	s.channels = slices.Clone(s.channels)
	return s
}

// position is that of the first node that is in the file.
func (c *Config) position(nodes ...*yaml.Node) catalog.Position {
	for _, n := range nodes {
		if n != nil {
			return catalog.Position{File: c.file, Line: n.Line}
		}
	}
	return catalog.Position{File: c.file}
}

// errorAt returns a finding about the named item of the file.
func errorAt(at catalog.Position, code finding.Code, item, message, next string) finding.Finding {
	return finding.Finding{
		Code: code, Severity: resolver.SeverityError, Position: at, Cause: finding.Reference{Kind: Kind, Name: item},
		Message: text.Status(message), Next: text.Status(next),
	}
}
