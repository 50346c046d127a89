-- The settings that a chunk was cut with. No row if it is gone.
create or replace function ledger_data.chunking_of(r ledger_data.reading, p_chunk_no bigint) returns table (chunking jsonb)
language sql stable as $$
    select chunking from ledger_data.chunks where tenant_id = r.tenant_id and chunk_no = p_chunk_no and scopes <@ r.scopes
$$;
