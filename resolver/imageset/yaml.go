package imageset

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/bulkhead/bulkhead/internal/document"
)

const (
	mostBytes = 4 << 20
	// mostNodes bounds a document with its aliases expanded.
	mostNodes = 200_000
	mostDepth = 100
)

// yamlDocument is the ImageSetConfiguration in a file. It is never modified.
type yamlDocument struct {
	// lines are the file's, each with its ending. The document has those from first to last, counted from one.
	lines       []string
	first, last int
	// node is the document's own, and root its content with aliases and merges expanded.
	node, root *yaml.Node
	// repeated are the items that repeat an earlier one's name. They are neither judged nor edited.
	repeated map[*yaml.Node]bool
}

func readDocument(content []byte) (d yamlDocument, err error) {
	if len(content) > mostBytes {
		return d, fmt.Errorf("it is larger than %d MiB", mostBytes>>20)
	}
	if content, err = io.ReadAll(document.Text(bytes.NewReader(content))); err != nil {
		return d, err
	}
	d = yamlDocument{lines: slices.Collect(strings.Lines(string(content))), first: 1, repeated: map[*yaml.Node]bool{}}
	d.last = len(d.lines)
	followed := false
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		node := new(yaml.Node)
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return d, err
		}
		switch root := node.Content[0]; {
		case isEmpty(root):
		case isConfiguration(root) && d.node != nil:
			return d, fmt.Errorf("line %d: oc-mirror reads only one %s from a file: give this one a file of its own", root.Line, Kind)
		case isConfiguration(root):
			if d.node = node; followed {
				d.first = node.Line
			}
			followed = false
		case d.node != nil && !followed:
			d.last, followed = min(d.last, node.Line-1), true
		default:
			followed = true
		}
	}
	if d.node == nil {
		return d, errors.New("it has no " + Kind)
	}
	d.first = min(d.first, d.last+1)
	left := mostNodes
	if d.root = expand(d.node.Content[0], &left, 0); left < 0 {
		return d, fmt.Errorf("it has more than %d values, or %d levels", mostNodes, mostDepth)
	}
	return d, nil
}

func isConfiguration(root *yaml.Node) bool {
	kind := field(root, "kind")
	return kind != nil && kind.Value == Kind
}

// expand returns a copy without aliases, anchors or merges. It makes left negative, and stops, at a limit.
func expand(n *yaml.Node, left *int, depth int) *yaml.Node {
	if *left--; *left < 0 || depth > mostDepth {
		*left = -1
		return new(yaml.Node)
	}
	if n.Kind == yaml.AliasNode {
		return expand(n.Alias, left, depth+1)
	}
	copied := *n
	copied.Anchor, copied.Content = "", nil
	var merged []*yaml.Node
	for _, e := range entriesOf(n) {
		switch value := expand(e.value, left, depth+1); {
		case *left < 0:
			return &copied
		case e.key == nil:
			copied.Content = append(copied.Content, value)
		case e.key.ShortTag() != "!!merge":
			copied.Content = append(copied.Content, expand(e.key, left, depth+1), value)
		case value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		default:
			merged = append(merged, value)
		}
	}
	for _, other := range merged {
		for _, e := range entriesOf(other) {
			if *left -= len(copied.Content); *left >= 0 && e.key != nil && field(&copied, e.key.Value) == nil {
				copied.Content = append(copied.Content, e.key, e.value)
			}
		}
	}
	return &copied
}

// entry is a mapping's field or, with no key, a list's item.
type entry struct{ key, value *yaml.Node }

func entriesOf(n *yaml.Node) (entries []entry) {
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode {
			entries = append(entries, entry{value: child})
		} else if i%2 == 1 {
			entries = append(entries, entry{n.Content[i-1], child})
		}
	}
	return entries
}

// fieldIndex returns the place in Content of a field's value, or -1.
func fieldIndex(n *yaml.Node, name string) int {
	for i := 1; n != nil && n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if strings.EqualFold(n.Content[i-1].Value, name) {
			return i
		}
	}
	return -1
}

func field(n *yaml.Node, name string) *yaml.Node {
	if i := fieldIndex(n, name); i >= 0 {
		return n.Content[i]
	}
	return nil
}

func isEmpty(n *yaml.Node) bool {
	return n == nil || len(n.Content) == 0 && (n.Value == "" || n.ShortTag() == "!!null")
}

// isText reports whether oc-mirror, which reads YAML 1.1, takes a scalar for a string.
func isText(n *yaml.Node) bool {
	_, isBool := document.Scalar(n.Value).Bool()
	return !slices.Contains([]string{"!!int", "!!float", "!!bool", "!!null"}, n.ShortTag()) && (!isBool || n.Style != 0)
}

// sameValue ignores comments, styles and positions.
func sameValue(a, b *yaml.Node) bool {
	return a == b || a.Kind == b.Kind && a.Value == b.Value && isText(a) == isText(b) && slices.EqualFunc(a.Content, b.Content, sameValue)
}

// mapping builds an edited copy of a mapping, which shares all that stays as it is.
type mapping struct{ *yaml.Node }

func copyOf(n *yaml.Node) mapping {
	if isEmpty(n) {
		return mapping{&yaml.Node{Kind: yaml.MappingNode}}
	}
	copied := *n
	copied.Content = slices.Clone(n.Content)
	return mapping{&copied}
}

// set adds or replaces a field or, given nil, removes it unless it is empty.
func (m mapping) set(name string, value *yaml.Node) {
	switch i := fieldIndex(m.Node, name); {
	case i < 0 && value != nil:
		m.Content = append(m.Content, scalar(name), value)
	case i < 0 || value == nil && isEmpty(m.Content[i]):
	case value == nil:
		m.Content = slices.Delete(m.Content, i-1, i+1)
	default:
		m.Content[i] = value
	}
}

func (m mapping) setText(name, value string) {
	switch old := field(m.Node, name); {
	case value == "":
		m.set(name, nil)
	case old == nil:
		m.set(name, scalar(value))
	case old.Value != value || !isText(old):
		edited := scalar(value)
		edited.LineComment = old.LineComment
		if quotes := old.Style & (yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle); quotes != 0 {
			edited.Style = quotes
		}
		m.set(name, edited)
	}
}

func (m mapping) setList(name string, items []*yaml.Node) {
	if len(items) == 0 {
		m.set(name, nil)
		return
	}
	list := yaml.Node{Kind: yaml.SequenceNode}
	if old := field(m.Node, name); !isEmpty(old) {
		list = *old
	}
	list.Content = items
	m.set(name, &list)
}

func scalar(value string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: value}
	if !isText(n) || n.ShortTag() != "!!str" || strings.ContainsAny(value, "\r\n") {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}
