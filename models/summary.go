package models

// Reading is how far one part of a run has been read for its summary.
type Reading struct {
	RunID string `gorm:"primaryKey"`
	Part  string `gorm:"primaryKey"`
	State []byte
}

// Reading loads a reading.
func (db *DB) Reading(runID, part string) (*Reading, error) {
	return first[Reading](db.read.Where("run_id = ? AND part = ?", runID, part), "summary")
}

// SaveReading stores a reading.
func (db *DB) SaveReading(reading *Reading) error {
	return failed("store the summary", db.write.Save(reading))
}

// TurnTotals add up a run's turns.
type TurnTotals struct {
	Turns   int `json:"turns"`
	Files   int `json:"files"` // distinct paths
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// TurnTotals adds up what a run's turns changed, undone or not.
func (db *DB) TurnTotals(runID string) (totals TurnTotals, err error) {
	query := db.read.Table("turns t").Joins("LEFT JOIN turn_files f ON f.turn_id = t.id").Where("t.run_id = ? AND t.origin <> ?", runID, Between).
		Select("count(DISTINCT t.id) AS turns, count(DISTINCT f.path) AS files, coalesce(sum(f.added), 0) AS added, coalesce(sum(f.removed), 0) AS removed")
	err = failed("add up the turns", query.Scan(&totals))
	return totals, err
}
