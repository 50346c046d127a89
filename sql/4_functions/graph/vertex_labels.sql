create or replace function ledger_data.vertex_labels() returns text[]
language sql immutable as $$
    select array['Entity', 'Source', 'Episode', 'Event', 'Fact', 'FactVersion', 'Community']
$$;
