package models

// ExpendableRuns lists the runs that have ended and have no pin, those that ended first at the front. It loads only ID and EndedAt.
func (db *DB) ExpendableRuns() ([]Run, error) {
	query := db.read.Select("id", "ended_at").Where("ended_at IS NOT NULL AND NOT EXISTS (SELECT 1 FROM pins WHERE pins.run_id = runs.id)")
	return all[Run](query.Order("ended_at, seq"), "ended runs")
}

// Size gives the bytes that the database takes once its log is folded in.
func (db *DB) Size() (size int64, err error) {
	err = failed("measure the database", db.read.Raw("SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()").Scan(&size))
	return size, err
}
