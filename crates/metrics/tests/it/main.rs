mod collecting;
mod timings;
