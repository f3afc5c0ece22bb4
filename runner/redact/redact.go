// Package redact masks secrets in text: well-known key formats, private keys, and the values that a run's fingerprints recognise.
//
// It searches what a reader would see, so colour codes, wrapping and the borders of a box do not hide a secret.
// A mask has the secret's length and leaves those in place, which keeps a recording's layout and a patch's line counts.
package redact

import (
	"cmp"
	"reflect"
	"slices"

	"viewport/models"
	"viewport/runner/config"
)

const label = "[redacted]"

// Redactor masks one run's secrets. A nil Redactor masks nothing. It is not for concurrent use.
type Redactor struct {
	count     int
	countFrom int // secrets that end before this place are not counted
	key       config.Key
	mixer     uint64
	secrets   []models.Secret
	formats   []format
	hints     [1 << 16]bool
	starts    [1 << 16]bool // of formats, by startOf
	view      view
	fragments fragments
}

// New makes the Redactor for a run's fingerprints.
func New(key config.Key, secrets []models.Secret) *Redactor {
	r := &Redactor{key: key, mixer: mixerOf(key), secrets: secrets, formats: formats()}
	for _, secret := range secrets {
		r.hints[secret.Hint] = true
	}
	for _, f := range r.formats {
		r.starts[startOf(uint64(f.prefix[0])<<16|uint64(f.prefix[1])<<8|uint64(f.prefix[2]))] = true
	}
	return r
}

// Total is how many secrets have been masked.
func (r *Redactor) Total() int {
	if r == nil {
		return 0
	}
	return r.count
}

// String gives text with its secrets masked.
func (r *Redactor) String(text string) string {
	if r == nil || len(text) < minLength {
		return text
	}
	data := []byte(text)
	r.mask(data, len(data), Plain)
	return string(data)
}

// Between is String for a text that was cut from between two others. It masks its part of a secret that a cut divides.
func (r *Redactor) Between(before, text, after string) string {
	if r == nil {
		return text
	}
	data := []byte(before + text + after)
	r.countFrom = len(before)
	r.mask(data, len(before)+len(text), Plain)
	r.countFrom = 0
	return string(data[len(before):][:len(text)])
}

// Fields masks every exported string that a pointer leads to, so that no field is forgotten. Maps are not followed.
func (r *Redactor) Fields(pointer any) { r.walk(reflect.ValueOf(pointer)) }

func (r *Redactor) walk(value reflect.Value) {
	switch kind := value.Kind(); {
	case kind == reflect.String && value.CanSet():
		value.SetString(r.String(value.String()))
	case kind == reflect.Pointer:
		r.walk(value.Elem())
	case kind == reflect.Slice && value.Type().Elem().Kind() != reflect.Uint8:
		for i := range value.Len() {
			r.walk(value.Index(i))
		}
	case kind == reflect.Struct:
		for i := range value.NumField() {
			if value.Field(i).CanSet() {
				r.walk(value.Field(i))
			}
		}
	}
}

// span is a stretch of a view.
type span struct{ from, to int }

// mask overwrites the secrets that begin before a place in data.
func (r *Redactor) mask(data []byte, before int, syntax Syntax) {
	r.view.read(data, syntax)
	hidden := slices.Clone(r.view.hidden)
	found := r.find()
	for _, secret := range found {
		r.fragments.learn(r.view.text[secret.from:secret.to])
	}
	if syntax == drawn {
		found = r.fragments.appendFound(found, r.view.text)
	}
	slices.SortFunc(found, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	for i := 0; i < len(found) && int(r.view.at[found[i].from]) < before; {
		secret := found[i]
		for i++; i < len(found) && found[i].from < secret.to; i++ {
			secret.to = max(secret.to, found[i].to)
		}
		for n, at := range r.view.at[secret.from:secret.to] {
			if data[at] = '*'; n < len(label) && secret.to-secret.from >= len(label) {
				data[at] = label[n]
			}
		}
		if int(r.view.at[secret.to-1]) >= r.countFrom {
			r.count++
		}
	}
	for _, text := range hidden {
		r.mask(data[text.from:text.to], before-text.from, Plain)
	}
}

func startOf(lastBytes uint64) uint16 { return uint16(uint32(lastBytes&0xffffff) * 0x9e3779b1 >> 16) }

// find makes one pass over the view. Two table lookups rule nearly every place out.
func (r *Redactor) find() (found []span) {
	var last uint64
	formatsFrom := 0
	for i, b := range r.view.text {
		last = last<<8 | uint64(b)
		if hint := hintOf(last, r.mixer); r.hints[hint] {
			found = r.appendValues(found, hint, i+1)
		}
		if r.starts[startOf(last)] && i-2 >= formatsFrom {
			if key := r.formatAt(i - 2); key.to > key.from {
				found, formatsFrom = append(found, key), key.to
			}
		}
	}
	return found
}
