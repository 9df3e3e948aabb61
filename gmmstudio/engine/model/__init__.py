"""What a mixture is: transform, components, parameters and clusters."""
