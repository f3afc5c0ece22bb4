package phone

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"viewport/models"
)

const (
	// codeAlphabet has 32 signs, and no letter that could be read as a digit.
	codeAlphabet = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
	codeLength   = 8
	codeLife     = 5 * time.Minute

	// Wrong codes are counted over all clients, since a proxy's word is all that tells them apart.
	maxMisses, missWindow = 5, time.Minute

	maxName, maxPhones = 40, 100
)

// Caution is said wherever a device is paired.
const Caution = "A paired device can steer your agents and type into your runs, which amounts to a shell on this machine. Pair only your own."

type code struct {
	text    string
	expires time.Time
}

// Pairing is an offer to pair one device.
type Pairing struct {
	Code      string    `json:"code"`
	URL       string    `json:"url"` // of the pairing page, with the code filled in
	ExpiresAt time.Time `json:"expiresAt"`
	Port      int       `json:"port"`
	Todo      []Step    `json:"todo"`
}

// Origin is the address to open where the code is typed.
func (p Pairing) Origin() string {
	origin, _, _ := strings.Cut(p.URL, "/pair?")
	return origin
}

// Offer turns the listener on, and makes a code that replaces any other.
func (p *Phones) Offer(ctx context.Context, setup Setup) (Pairing, error) {
	todo, err := p.enable(ctx, setup)
	if err != nil {
		return Pairing{}, err
	}
	text := make([]byte, codeLength)
	rand.Read(text)
	for i, b := range text {
		text[i] = codeAlphabet[int(b)%len(codeAlphabet)]
	}
	shown := fmt.Sprintf("%s-%s", text[:codeLength/2], text[codeLength/2:])
	p.mu.Lock()
	defer p.mu.Unlock()
	p.code = code{string(text), p.now().Add(codeLife)}
	return Pairing{
		Code: shown, URL: p.originLocked() + "/pair?code=" + shown, ExpiresAt: p.code.expires, Port: *p.settings.Port, Todo: append([]Step{}, todo...),
	}, nil
}

// Pair spends the code on a new device, and gives its token.
func (p *Phones) Pair(typed, name string) (token string, err error) {
	name = cmp.Or(strings.Join(strings.Fields(name), " "), "Phone")
	if !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, unicode.IsControl) {
		return "", models.Invalid.Errorf("bad_name", "A device's name is plain text of at most %d characters.", maxName)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.checkCodeLocked(typed); err != nil {
		return "", err
	}
	paired, err := p.db.Phones()
	if err != nil {
		return "", err
	}
	if len(paired) >= maxPhones {
		return "", models.Conflict.Errorf("too_many_devices", "%d devices are paired already. Revoke one in Settings.", maxPhones)
	}
	token = rand.Text()
	if err := p.db.AddPhone(&models.Phone{Name: unusedName(name, paired), TokenHash: hash(token), PairedAt: p.now(), SeenAt: p.now()}); err != nil {
		return "", err
	}
	p.code = code{}
	p.feed.Publish(Changed, "")
	return token, nil
}

func (p *Phones) checkCodeLocked(typed string) error {
	now := p.now()
	p.misses = slices.DeleteFunc(p.misses, func(at time.Time) bool { return now.Sub(at) >= missWindow })
	if len(p.misses) >= maxMisses {
		return models.TooMany.Errorf("too_many_tries", "There were too many wrong codes. Wait a minute, and try again.")
	}
	typed = strings.NewReplacer("-", "", " ", "", "O", "0", "I", "1", "L", "1").Replace(strings.ToUpper(typed))
	if !now.Before(p.code.expires) || subtle.ConstantTimeCompare([]byte(typed), []byte(p.code.text)) != 1 {
		p.misses = append(p.misses, now)
		return models.Unauthenticated.Errorf("bad_code", "The code is wrong, used or too old. Run `viewport pair` for a new one.")
	}
	return nil
}

// unusedName numbers a name that the record of decisions could mistake for another's.
func unusedName(name string, paired []models.Phone) models.Device {
	taken := []string{"desktop", "api", "terminal"}
	for _, phone := range paired {
		taken = append(taken, string(phone.Name))
	}
	unused := name
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, unused) }); n++ {
		unused = fmt.Sprint(name, " ", n)
	}
	return models.Device(unused)
}
