package models

import (
	"fmt"
	"time"
)

// Phone is a paired device.
type Phone struct {
	ID        int64     `json:"id"`
	Name      Device    `json:"name"`
	TokenHash []byte    `json:"-"`
	PairedAt  time.Time `json:"pairedAt"`
	SeenAt    time.Time `json:"seenAt"`
}

// AddPhone stores a newly paired device.
func (db *DB) AddPhone(phone *Phone) error { return failed("store the device", db.write.Create(phone)) }

// Phones lists the paired devices, oldest first.
func (db *DB) Phones() ([]Phone, error) { return all[Phone](db.read.Order("id"), "devices") }

// PhoneOfToken loads the device whose token has this hash.
func (db *DB) PhoneOfToken(hash []byte) (*Phone, error) {
	return first[Phone](db.read.Where("token_hash = ?", hash), "such device")
}

// SawPhone notes that a device is in use now.
func (db *DB) SawPhone(id int64) error {
	return failed("note the device's use", db.write.Model(&Phone{}).Where("id = ?", id).Update("seen_at", Now()))
}

// DeletePhone forgets a device. Its decisions keep its name.
func (db *DB) DeletePhone(id int64) error {
	if _, err := first[Phone](db.read.Where("id = ?", id), fmt.Sprint("device ", id)); err != nil {
		return err
	}
	return failed("revoke the device", db.write.Where("id = ?", id).Delete(&Phone{}))
}
