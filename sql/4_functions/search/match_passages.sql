-- How these chunks, and the p_nearest that are nearest to a query, stand with the caller. With p_allowed, only those can be
-- the nearest. One of another revision, or of a document from after p_valid_at, is not shown, but still leads to the facts that
-- cite it. One of a document that is withdrawn or filtered out has no date. A message comes with its conversation, turn and
-- speaker, and brings its neighbours.
create or replace function ledger_data.match_passages(
    p_chunk_nos bigint[], p_nearest integer, p_allowed bigint[], p_model text, p_query halfvec, p_filter jsonb,
    p_valid_at timestamptz, p_known_at timestamptz, p_min_weight float8
) returns table (
    chunk_no bigint, nearness_place integer, document_id text, span_start integer, similarity float8, is_shown boolean,
    published_at float8, message json
)
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
#variable_conflict use_column
declare
    r ledger_data.reading := ledger_data.caller_reading(p_valid_at, p_known_at, p_min_weight);
    f ledger_data.search_filter := jsonb_populate_record(null::ledger_data.search_filter, p_filter);
    v_nearest bigint[] := ledger_data.nearest(r, 'passage', p_model, p_query, p_allowed, p_nearest);
    v_chunk_nos bigint[] := p_chunk_nos || v_nearest;
    v_has_messages boolean := exists (
        select from ledger_data.document_details where tenant_id = r.tenant_id and jsonb_typeof(metadata -> 'turn_no') = 'number'
    );
begin
    if v_has_messages then
        v_chunk_nos := v_chunk_nos || ledger_data.turns_beside(r, v_chunk_nos);
    end if;
    return query
    select c.chunk_no, array_position(v_nearest, c.chunk_no), c.document_id, c.span_start,
        (
            select round(1e6 * ledger_data.similarity(v.embedding, p_query)) / 1e6 from ledger_data.passage_vectors v
            where v.tenant_id = r.tenant_id and v.chunk_no = c.chunk_no and v.model = p_model
        ),
        (s.revision_no = c.revision_no) is true,
        date_part('epoch', coalesce(s.published_at, ledger_data.published_later(r, c.document_id, f))),
        case when v_has_messages then (
            select json_build_array(m.conversation, m.turn, m.metadata ->> 'speaker') from ledger_data.message_of(r.tenant_id, c.document_id) m
        ) end
    from ledger_data.chunks c left join ledger_data.shown_revision(r, c.document_id, f) s on true
    where c.tenant_id = r.tenant_id and c.chunk_no = any(v_chunk_nos) and c.scopes <@ r.scopes;
end
$$;
call ledger_data.expose('ledger_data.match_passages', '{ledger_analyst, ledger_service, ledger_worker}');
