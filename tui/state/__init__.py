"""What the app is doing and showing. Nothing here knows of Textual."""
