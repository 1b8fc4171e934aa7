//! A generated case for each operation, and how far it gets.
