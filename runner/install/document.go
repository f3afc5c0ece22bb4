package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\ufeff"

// document is a JSON file that is edited with its layout and comments left as they are.
type document struct {
	hujson.Value
	mark, newline, indent string
}

// parseDocument reads a JSON object. A missing or blank file is an empty one.
func parseDocument(content []byte) (*document, error) {
	doc := &document{newline: "\n", indent: "  "}
	content, marked := bytes.CutPrefix(content, []byte(byteOrderMark))
	if marked {
		doc.mark = byteOrderMark
	}
	if bytes.Contains(content, []byte("\r\n")) {
		doc.newline = "\r\n"
	}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + doc.newline)
	}
	var err error
	if doc.Value, err = hujson.Parse(bytes.Clone(content)); err != nil {
		return nil, err
	}
	root, ok := doc.Value.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it does not hold a JSON object")
	}
	if len(root.Members) > 0 {
		if _, last := cutLastLine(root.Members[0].Name.BeforeExtra); len(last) > 0 {
			doc.indent = strings.TrimLeft(string(last), "\r\n")
		}
	}
	return doc, nil
}

func (d *document) bytes() []byte { return append([]byte(d.mark), d.Pack()...) }

// cutLastLine splits what lies between two values before its last line break, if only white space follows that.
func cutLastLine(extra hujson.Extra) (head, last hujson.Extra) {
	at := bytes.LastIndexByte(extra, '\n')
	if at < 0 || len(bytes.TrimSpace(extra[at:])) > 0 {
		return extra, nil
	}
	at = len(bytes.TrimSuffix(extra[:at], []byte("\r")))
	return extra[:at], extra[at:]
}

func (d *document) line(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

// format gives a value of Viewport's own making, laid out for a depth.
func (d *document) format(value any, depth int) hujson.Value {
	text, _ := json.MarshalIndent(value, strings.Repeat(d.indent, depth), d.indent)
	parsed, _ := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(d.newline)))
	return parsed
}

// makeRoom gives what goes before a container's new last child. Comments at its end stay with what they followed.
func (d *document) makeRoom(end *hujson.Extra, depth int) hujson.Extra {
	head, last := cutLastLine(*end)
	if *end = last; last == nil {
		*end = d.line(depth - 1)
	}
	return slices.Concat(head, d.line(depth))
}

// member finds a member of an object, which it adds as empty if there is none. Of two with one name the last counts.
func (d *document) member(parent *hujson.Value, depth int, name string, empty hujson.ValueTrimmed) *hujson.Value {
	object := parent.Value.(*hujson.Object)
	for i, member := range slices.Backward(object.Members) {
		if member.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i].Value
		}
	}
	object.Members = append(object.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: d.makeRoom(&object.AfterExtra, depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: empty, AfterExtra: trailingComma(childrenOf(parent))},
	})
	return &object.Members[len(object.Members)-1].Value
}

func (d *document) appendElement(list *hujson.Array, depth int, element hujson.Value) {
	element.BeforeExtra, element.AfterExtra = d.makeRoom(&list.AfterExtra, depth), trailingComma(childrenOf(&hujson.Value{Value: list}))
	list.Elements = append(list.Elements, element)
}

// trailingComma gives what must follow a new last child: hujson writes a comma after one whose AfterExtra is not nil.
func trailingComma(children []*hujson.Value) hujson.Extra {
	if len(children) == 0 || children[len(children)-1].AfterExtra == nil {
		return nil
	}
	return hujson.Extra{}
}

// childrenOf gives the values in an object or a list, and none for anything else.
func childrenOf(parent *hujson.Value) (children []*hujson.Value) {
	if parent == nil {
		return nil
	}
	switch container := parent.Value.(type) {
	case *hujson.Object:
		for i := range container.Members {
			children = append(children, &container.Members[i].Value)
		}
	case *hujson.Array:
		for i := range container.Elements {
			children = append(children, &container.Elements[i])
		}
	}
	return children
}

// deleteChildren keeps the comments before a child that goes. It reports whether it has left nothing at all.
func deleteChildren(parent *hujson.Value, goes func(*hujson.Value) bool) (emptied bool) {
	children := childrenOf(parent)
	comma, deleted := trailingComma(children), false
	var next *hujson.Extra // what follows the child that went last
	for i, child := range slices.Backward(children) {
		if !goes(child) {
			continue
		}
		deleted = true
		var before hujson.Extra
		switch container := parent.Value.(type) {
		case *hujson.Object:
			before, next = container.Members[i].Name.BeforeExtra, &container.AfterExtra
			if container.Members = slices.Delete(container.Members, i, i+1); i < len(container.Members) {
				next = &container.Members[i].Name.BeforeExtra
			}
		case *hujson.Array:
			before, next = child.BeforeExtra, &container.AfterExtra
			if container.Elements = slices.Delete(container.Elements, i, i+1); i < len(container.Elements) {
				next = &container.Elements[i].BeforeExtra
			}
		}
		if head, last := cutLastLine(before); bytes.ContainsRune(*next, '\n') || len(bytes.TrimSpace(head)) == 0 {
			*next = slices.Concat(head, *next)
		} else {
			*next = slices.Concat(head, last, *next) // a line comment must still end
		}
	}
	if children = childrenOf(parent); deleted && len(children) > 0 && comma == nil {
		children[len(children)-1].AfterExtra = nil
	}
	return deleted && len(children) == 0 && len(bytes.TrimSpace(*next)) == 0
}

func sameValue(a, b hujson.Value) bool {
	var plain [2]any
	for i, value := range []hujson.Value{a.Clone(), b.Clone()} {
		value.Standardize()
		_ = json.Unmarshal(value.Pack(), &plain[i]) // both have been parsed
	}
	return reflect.DeepEqual(plain[0], plain[1])
}
