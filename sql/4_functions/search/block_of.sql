-- The row of search_postings in which an item is listed. A change to one item rewrites its block.
create or replace function ledger_data.block_of(p_item_no bigint) returns bigint
language sql immutable as $$
    select p_item_no >> 13
$$;
