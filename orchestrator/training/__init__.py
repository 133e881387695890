"""Making the learned reader's weights from example messages. Serving never loads this."""
