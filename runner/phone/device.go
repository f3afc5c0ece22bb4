package phone

import (
	"context"
	"crypto/sha256"
	"log/slog"
	"time"

	"viewport/models"
)

// seenEvery is how stale a device's time of last use may get, which spares a write for each request.
const seenEvery = time.Minute

// term lasts until its device is revoked.
type term struct {
	ctx context.Context
	end context.CancelFunc
}

// hash needs no salt or stretching, since a token is random.
func hash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// Identify gives a token's device, and a context that ends when that is revoked.
func (p *Phones) Identify(token string) (*models.Phone, context.Context, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	phone, err := p.db.PhoneOfToken(hash(token))
	if models.NotFound.Is(err) {
		err = models.Unauthenticated.Errorf("unpaired", "This device is not paired, or was revoked. Run `viewport pair` on your computer.")
	}
	if err != nil {
		return nil, nil, err
	}
	if p.now().Sub(phone.SeenAt) > seenEvery {
		if err := p.db.SawPhone(phone.ID); err != nil {
			slog.Warn("a device's use was not noted", "error", err)
		}
	}
	if _, known := p.terms[phone.ID]; !known {
		ctx, end := context.WithCancel(context.Background())
		p.terms[phone.ID] = term{ctx, end}
	}
	return phone, p.terms[phone.ID].ctx, nil
}

// Revoke forgets a device, and ends its streams.
func (p *Phones) Revoke(id int64) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.db.DeletePhone(id); err != nil {
		return err
	}
	if term, known := p.terms[id]; known {
		term.end()
		delete(p.terms, id)
	}
	p.feed.Publish(Changed, "")
	return nil
}
