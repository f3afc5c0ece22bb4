package main

func (p *parts) startTasks() error { return nil }
