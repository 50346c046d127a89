-- Each embedding worker has a queue for each model, such as `embed_passages:MODEL`.
create or replace function ledger_data.embeds_with(p_queue text, p_model text) returns boolean
language sql immutable as $$
    select p_queue like 'embed%' and substr(p_queue, strpos(p_queue, ':') + 1) = p_model
$$;
