package imageset

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// Read takes a file's name and content, of at most 4 MiB. It fails if that is not YAML, or does not have the
// shape of exactly one ImageSetConfiguration. What else oc-mirror would refuse is left to [Config.Mend].
func Read(file string, content []byte) (*Config, error) {
	d, err := readDocument(content)
	if err == nil {
		r := reader{Config: &Config{file: file, document: d}}
		r.readRoot(d.root)
		if err = r.err; err == nil {
			return r.Config, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", cmp.Or(file, Kind), err)
}

type reader struct {
	*Config
	err error // the first
}

func (r *reader) readRoot(root *yaml.Node) {
	r.checkFields(root, "the file", "apiVersion", "kind", "mirror", "archiveSize")
	if version := field(root, "apiVersion"); version != nil && strings.Contains(version.Value, "/v1") {
		note := errorAt(r.position(version), finding.NotChecked, "apiVersion", "the file was written for oc-mirror v1, and is judged as v2 reads it", "")
		note.Severity, note.Unchecked = resolver.SeverityNote, finding.NotMirrored
		r.refusals = append(r.refusals, note)
	}
	mirror := field(root, "mirror")
	if mirror == nil {
		r.fail(root, "it has no field mirror")
		return
	}
	r.checkFields(mirror, "mirror", "platform", "operators", "additionalImages", "helm", "blockedImages", "samples")
	targets := map[string]bool{}
	for _, n := range r.list(mirror, "operators") {
		o := r.readOperator(n)
		if r.isFirst(targets, o.target().String(), n, "catalog "+o.image) {
			r.operators = append(r.operators, o)
		}
	}
	for _, n := range r.list(mirror, "additionalImages") {
		r.additional = append(r.additional, r.text(n, "name"))
	}
	for _, n := range r.list(mirror, "blockedImages") {
		name := r.text(n, "name")
		if pattern, err := regexp.Compile(name); err == nil {
			r.blocked = append(r.blocked, blockedImage{n, pattern})
		} else {
			r.refuse(n, name, "oc-mirror cannot read the blocked image "+name+" as a regular expression", "correct it")
		}
	}
}

func (r *reader) readOperator(n *yaml.Node) *operator {
	o := &operator{node: n, image: r.name(n, "catalog"), targetCatalog: r.text(n, "targetCatalog"), targetTag: r.text(n, "targetTag")}
	r.checkFields(n, "a catalog", "catalog", "packages", "full", "targetCatalog", "targetTag", "targetCatalogSourceTemplate", "skipDependencies", "platforms")
	if full := field(n, "full"); !isEmpty(full) {
		var valid bool
		if o.full, valid = document.Scalar(full.Value).Bool(); !valid || isText(full) {
			r.fail(full, "full must be true or false, without quotes")
		}
	}
	packages := map[string]bool{}
	for _, n := range r.list(n, "packages") {
		if s := r.readSelection(n); r.isFirst(packages, s.name, n, "package "+s.name) {
			o.packages = append(o.packages, s)
		}
	}
	return o
}

func (r *reader) readSelection(n *yaml.Node) selection {
	s := selection{node: n, name: r.name(n, "name"), defaultChannel: r.text(n, "defaultChannel"), bounds: r.bounds(n)}
	r.checkFields(n, "a package", "name", "channels", "defaultChannel", "minVersion", "maxVersion")
	channels := map[string]bool{}
	for _, n := range r.list(n, "channels") {
		c := channel{node: n, name: r.name(n, "name"), bounds: r.bounds(n)}
		r.checkFields(n, "a channel", "name", "minVersion", "maxVersion")
		if r.isFirst(channels, c.name, n, "channel "+c.name+" of "+s.name) {
			s.channels = append(s.channels, c)
		}
	}
	return s
}

func (r *reader) bounds(n *yaml.Node) bounds {
	return bounds{r.text(n, "minVersion"), r.text(n, "maxVersion")}
}

func (r *reader) isFirst(seen map[string]bool, key string, n *yaml.Node, what string) bool {
	if seen[key] {
		r.refuse(n, key, "oc-mirror refuses to have "+what+" listed twice", "merge the two")
		r.document.repeated[n] = true
		return false
	}
	seen[key] = true
	return true
}

// checkFields refuses the unknown and the repeated. Like oc-mirror, it ignores case.
func (r *reader) checkFields(n *yaml.Node, owner string, known ...string) {
	if n.Kind != yaml.MappingNode {
		if !isEmpty(n) {
			r.fail(n, owner+" must have fields, such as "+known[0])
		}
		return
	}
	seen := map[string]bool{}
	for _, e := range entriesOf(n) {
		name := e.key.Value
		switch near := text.Near(name, known); {
		case seen[name]:
			r.refuse(e.key, name, "oc-mirror refuses "+owner+" with the field "+name+" twice", "merge the two")
		case slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) }):
		case name == "storageConfig":
			r.refuse(e.key, name, "oc-mirror v2 refuses storageConfig, which was for v1", "remove it")
		case len(near) > 0:
			r.refuse(e.key, name, "oc-mirror knows no field "+name+" in "+owner, "change it to "+near[0])
		default:
			r.refuse(e.key, name, "oc-mirror knows no field "+name+" in "+owner, "remove it, or correct its indentation")
		}
		seen[name] = true
	}
}

func (r *reader) list(parent *yaml.Node, name string) []*yaml.Node {
	n := field(parent, name)
	if isEmpty(n) {
		return nil
	}
	if n.Kind != yaml.SequenceNode || slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind != yaml.MappingNode }) {
		r.fail(n, name+" must be a list of items with fields, as in - name: NAME")
		return nil
	}
	return n.Content
}

func (r *reader) name(parent *yaml.Node, name string) string {
	value := r.text(parent, name)
	if value == "" {
		r.fail(parent, "the item has no "+name)
	}
	return value
}

func (r *reader) text(parent *yaml.Node, name string) string {
	n := field(parent, name)
	switch {
	case isEmpty(n):
		return ""
	case n.Kind != yaml.ScalarNode:
		r.fail(n, name+" must be a single value")
	case !isText(n):
		r.refuse(n, name, fmt.Sprintf("oc-mirror refuses the %s %s, which YAML does not read as text", name, n.Value), "put it in quotes")
	}
	return n.Value
}

func (r *reader) refuse(n *yaml.Node, item, message, next string) {
	at := r.position(n)
	r.refusals = append(r.refusals, errorAt(at, finding.RefusedByOCMirror, item, message, placed(at, next)))
}

func (r *reader) fail(n *yaml.Node, message string) {
	r.err = cmp.Or(r.err, fmt.Errorf("line %d: %s", n.Line, message))
}
