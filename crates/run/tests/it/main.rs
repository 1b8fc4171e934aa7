mod bank;
mod crashes;
mod scheduling;
