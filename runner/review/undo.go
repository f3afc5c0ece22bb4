package review

// recoverRestores settles any undo or redo that a crash cut short.
func (r *Review) recoverRestores() error {
	_, err := r.store.Recover()
	return err
}
