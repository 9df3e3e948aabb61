"""The statistics: arrays in, frozen values out."""
