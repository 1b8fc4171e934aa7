//! A recorded run, saved as a case or as an example for the parser.
