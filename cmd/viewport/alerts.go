package main

func (p *parts) startAlerts() error { return nil }
