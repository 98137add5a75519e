"""Multi-scale learners as price rules for clock auctions."""
